package dev.bpfjfr.analysis.reader;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.RecordedThread;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.util.MethodToolkit;

/** A chunk's constant pools. Only the place of each constant is noted, and one is decoded when it is asked for. Any thread may use it. */
final class Constants {
    private static final int CACHED_STRINGS = 8192;

    /** The threads of the VM have no Java id. */
    private record VmThread(long osId) {}

    /** A struct, at its place in the chunk. */
    private record Struct(Type type, int position) {}

    /** @param bytes its encoding, in the chunk */
    private record Decoded(ByteBuffer bytes, @Nullable String text) {}

    private record Pooled(int position, @Nullable String text) {}

    private final ByteBuffer chunk;
    private final Map<Type, IdIndex> positions = new HashMap<>();
    private final Map<Long, RecordedThread> threads = new ConcurrentHashMap<>();
    private final Map<Long, String> methods = new ConcurrentHashMap<>();
    private final Map<Long, String> stacks = new ConcurrentHashMap<>();
    private final Map<Long, Supplier<String>> deferredStacks = new ConcurrentHashMap<>();
    private final @Nullable Decoded[] strings = new Decoded[CACHED_STRINGS];
    private final @Nullable Pooled[] pooledStrings = new Pooled[CACHED_STRINGS];

    Constants(ByteBuffer chunk, ChunkHeader header, Metadata metadata) {
        this.chunk = chunk;
        for (long position = header.lastCheckpoint(); position != 0; ) {
            Cursor cursor = new Cursor(chunk, position);
            // Its size, type, start and duration.
            for (int i = 0; i < 4; i++) {
                cursor.nextLong();
            }
            long toPrevious = cursor.nextLong();
            cursor.nextByte();
            for (int left = cursor.nextCount(); left > 0; left--) {
                addPool(metadata.type(cursor.nextLong()), cursor);
            }
            if (toPrevious > 0) {
                throw new IllegalArgumentException("its checkpoints are out of order");
            }
            position = toPrevious == 0 ? 0 : position + toPrevious;
        }
    }

    /** The latest value of an id counts. */
    private void addPool(Type type, Cursor cursor) {
        IdIndex pool = positions.computeIfAbsent(type, first -> new IdIndex());
        for (int left = cursor.nextCount(); left > 0; left--) {
            pool.putIfAbsent(cursor.nextLong(), cursor.position);
            type.skipValue(cursor, 0);
        }
    }

    private @Nullable Struct find(Type type, long id) {
        IdIndex pool = positions.get(type);
        int position = pool == null ? 0 : pool.get(id);
        return position == 0 ? null : new Struct(type, position);
    }

    /** Null if the struct has no such member. */
    private @Nullable Cursor at(Struct struct, int member) {
        Cursor cursor = new Cursor(chunk, struct.position);
        for (int i = 0; i < member; i++) {
            Type.skip(struct.type.members.get(i), cursor, 0);
        }
        return member < 0 ? null : cursor;
    }

    private long number(Struct struct, String member) {
        Cursor cursor = at(struct, struct.type.indexOf(member));
        return cursor == null ? 0 : cursor.nextLong();
    }

    private @Nullable String text(Struct struct, String member) {
        int index = struct.type.indexOf(member);
        Cursor cursor = at(struct, index);
        return cursor == null ? null : text(struct.type.members.get(index), cursor);
    }

    /** A string, or the name of a class, thread, thread group or symbol. Null for any other value. */
    @Nullable
    String text(Type.Member member, Cursor cursor) {
        Type type = member.type();
        if (member.inline() == Type.Encoding.STRING) {
            return string(type, cursor);
        } else if (member.array() || !member.pooled()) {
            return null;
        }
        Struct constant = find(type, cursor.nextLong());
        return constant == null
                ? null
                : switch (type.name) {
                    case "java.lang.String" -> pooledString(constant.position);
                    case "java.lang.Class" -> className(text(constant, "name"));
                    case "java.lang.Thread" -> threadName(constant);
                    case "jdk.types.ThreadGroup" -> text(constant, "name");
                    default ->
                        type.members.size() == 1 && type.members.get(0).inline() == Type.Encoding.STRING
                                ? text(constant, type.members.get(0).name())
                                : null;
                };
    }

    private static @Nullable String className(@Nullable String internal) {
        return internal == null ? null : MethodToolkit.refTypeToBinaryJLS(internal);
    }

    private @Nullable String string(Type type, Cursor cursor) {
        if (chunk.get(cursor.position) != Cursor.POOLED) {
            return inlineString(cursor);
        }
        cursor.position++;
        Struct pooled = find(type, cursor.nextLong());
        return pooled == null ? null : pooledString(pooled.position);
    }

    private @Nullable String pooledString(int position) {
        int slot = position % CACHED_STRINGS;
        Pooled known = pooledStrings[slot];
        if (known == null || known.position != position) {
            known = new Pooled(position, new Cursor(chunk, position).nextString());
            pooledStrings[slot] = known;
        }
        return known.text;
    }

    /** The same few names and stacks recur. One copy of each saves memory, and hashing it again wherever it is a key. */
    private @Nullable String inlineString(Cursor cursor) {
        int start = cursor.position;
        cursor.skipString();
        if (cursor.position - start == 1) {
            return chunk.get(start) == Cursor.NULL ? null : "";
        }
        ByteBuffer bytes = chunk.slice(start, cursor.position - start);
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        int slot = (int) (checksum.getValue() % CACHED_STRINGS);
        Decoded known = strings[slot];
        if (!bytes.rewind().equals(known == null ? null : known.bytes)) {
            known = new Decoded(bytes, new Cursor(chunk, start).nextString());
            strings[slot] = known;
        }
        return requireNonNull(known).text;
    }

    private @Nullable String threadName(Struct thread) {
        String javaName = text(thread, "javaName");
        return javaName != null ? javaName : text(thread, "osName");
    }

    @Nullable
    RecordedThread thread(Type type, long id) {
        return threads.computeIfAbsent(id, first -> {
            Struct thread = find(type, id);
            if (thread == null) {
                return null;
            }
            long javaId = number(thread, "javaThreadId");
            return javaId > 0
                    ? RecordedThread.ofJava(javaId, threadName(thread), "VirtualThreads".equals(text(thread, "group")))
                    : RecordedThread.ofVm(new VmThread(number(thread, "osThreadId")), threadName(thread));
        });
    }

    /** Interned, since every chunk has its own copy of the same few stacks. Empty if there is none. */
    String stack(Type type, long id) {
        return stacks.computeIfAbsent(id, first -> frames(type, id).intern());
    }

    @Nullable
    Supplier<String> deferredStack(Type type, long id) {
        return deferredStacks.computeIfAbsent(id, first -> find(type, id) == null ? null : () -> frames(type, id));
    }

    private String frames(Type type, long id) {
        Struct trace = find(type, id);
        Cursor cursor = trace == null ? null : at(trace, type.indexOf("frames"));
        if (cursor == null) {
            return "";
        }
        Type frameType = type.members.get(type.indexOf("frames")).type();
        int methodMember = frameType.indexOf("method");
        int lineMember = frameType.indexOf("lineNumber");
        Type methodType = frameType.members.get(methodMember).type();
        long[] frame = new long[frameType.members.size()];
        StringBuilder text = new StringBuilder();
        for (int left = cursor.nextCount(); left > 0; left--) {
            Arrays.setAll(frame, member -> cursor.nextLong());
            String method = methods.computeIfAbsent(frame[methodMember], each -> method(find(methodType, each)));
            int line = (int) frame[lineMember];
            if (!method.isEmpty()) {
                text.append(text.isEmpty() ? "" : "\n").append(method);
                if (line > 0) {
                    text.append(':').append(line);
                }
            }
        }
        return text.toString();
    }

    /** Empty for one that stack traces do not show. */
    private String method(@Nullable Struct method) {
        String type = method == null || number(method, "hidden") != 0 ? null : text(method, "type");
        return method == null || type == null ? "" : type + "." + text(method, "name");
    }
}
