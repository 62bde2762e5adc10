package dev.bpfjfr.agent.stalls;

import dev.bpfjfr.linux.CStrings;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads {@code struct stall} of {@code stalls/records.h}. */
record StallRecord(ByteBuffer data, int offset) {
    static final int BYTES = 816;

    private static final Cause[] CAUSES = Cause.values();
    private static final int NAME_BYTES = 16;
    private static final int STACK_AT = 112;
    private static final int TEXT_AT = 368;
    private static final int PLAIN_TEXT = 1;
    private static final int WHOLE_PATH = 2;
    private static final int PATH_TAIL = 3;
    private static final int ENDPOINTS = 4;

    /** The programs cut a name off at this length. */
    private static final int LONGEST_NAME = 127;

    Cause cause() {
        return CAUSES[data.getInt(offset)];
    }

    int tid() {
        return data.getInt(offset + 4);
    }

    String threadName() {
        return CStrings.read(data, offset + 8, NAME_BYTES);
    }

    long start() {
        return data.getLong(offset + 24);
    }

    long end() {
        return data.getLong(offset + 32);
    }

    long stillSince() {
        return data.getLong(offset + 40);
    }

    long stillUntil() {
        return data.getLong(offset + 48);
    }

    /** The time spent asleep, throttled, or behind the culprit. */
    long part() {
        return data.getLong(offset + 56);
    }

    long address() {
        return data.getLong(offset + 64);
    }

    int sleepCount() {
        return data.getInt(offset + 72);
    }

    /** Of the system call, the CPU or the kind of reclaim. */
    int number() {
        return data.getInt(offset + 76);
    }

    /** On the host; 0 if the CPU was idle or nothing is known. */
    int culpritId() {
        return data.getInt(offset + 80);
    }

    /** In the JVM's namespace, or 0. */
    int culpritPid() {
        return data.getInt(offset + 84);
    }

    String culpritName() {
        return CStrings.read(data, offset + 88, NAME_BYTES);
    }

    boolean inProgress() {
        return data.get(offset + 104) != 0;
    }

    boolean idle() {
        return data.get(offset + 105) != 0;
    }

    long[] stack() {
        long[] frames = new long[data.get(offset + 107)];
        Arrays.setAll(frames, i -> data.getLong(offset + STACK_AT + i * Long.BYTES));
        return frames;
    }

    /** The file, peer or cgroup. */
    @Nullable
    String target() {
        int length = data.getInt(offset + 108);
        return switch (data.get(offset + 106)) {
            // The kernel has no name for a pipe but that of its file system.
            case PLAIN_TEXT -> CStrings.read(data, offset + TEXT_AT, length).replaceFirst("^pipefs$", "pipe");
            case WHOLE_PATH -> length == 0 ? "/" : path(length);
            case PATH_TAIL -> "..." + path(length);
            case ENDPOINTS -> new Endpoints(data, offset + TEXT_AT).remote();
            default -> null;
        };
    }

    private String path(int length) {
        StringBuilder path = new StringBuilder();
        int from = 0;
        for (int at = 0; at < length; at++) {
            if (data.get(offset + TEXT_AT + at) == 0) {
                String name = CStrings.read(data, offset + TEXT_AT + from, at - from);
                path.insert(0, "/" + name + (at - from == LONGEST_NAME ? "..." : ""));
                from = at + 1;
            }
        }
        return path.toString();
    }
}
