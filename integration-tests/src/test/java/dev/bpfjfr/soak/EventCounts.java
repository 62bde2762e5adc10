package dev.bpfjfr.soak;

import static dev.bpfjfr.it.support.Stored.CHUNK_START_AT;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** Counts the events in a series of dumps of one recording. Dumps overlap, so each chunk counts only once. */
final class EventCounts {
    private static final int CHUNK_SIZE_AT = 8;

    private final Set<Long> chunksRead = new HashSet<>();
    private final Map<String, Long> recorded = new HashMap<>();
    private final Map<String, Long> lost = new TreeMap<>();
    private final Set<String> problems = new TreeSet<>();
    private final Set<Integer> programs = new HashSet<>();

    private long requests;

    /** Reads the chunks that are new, and deletes the dump. */
    void add(Path dump) throws IOException {
        Path chunk = dump.resolveSibling("chunk.jfr");
        try (FileChannel file = FileChannel.open(dump, StandardOpenOption.READ, StandardOpenOption.DELETE_ON_CLOSE)) {
            ByteBuffer header = ByteBuffer.allocate(CHUNK_START_AT + Long.BYTES);
            for (long at = 0; file.read(header.clear(), at) > 0; at += header.getLong(CHUNK_SIZE_AT)) {
                if (chunksRead.add(header.getLong(CHUNK_START_AT))) {
                    ByteBuffer bytes = ByteBuffer.allocate((int) header.getLong(CHUNK_SIZE_AT));
                    file.read(bytes, at);
                    read(Files.write(chunk, bytes.array()));
                }
            }
        }
    }

    private void read(Path chunk) throws IOException {
        try (RecordingFile events = new RecordingFile(chunk)) {
            while (events.hasMoreEvents()) {
                count(events.readEvent());
            }
        }
    }

    private void count(RecordedEvent event) {
        String type = event.getEventType().getName();
        recorded.merge(type, 1L, Long::sum);
        if (type.equals("bpf.ProgramLoad")) {
            programs.add(event.getInt("programId"));
        } else if (type.equals("kernel.RequestSummary")) {
            requests += event.getLong("count");
        } else if (type.equals("bpf.DataLoss") && event.getLong("count") > 0) {
            lost.merge(event.getString("source"), event.getLong("count"), Long::sum);
        } else if (type.equals("bpf.DataLoss")) {
            problems.add("uncounted loss in " + event.getString("source"));
        } else if (type.equals("jdk.DataLoss")) {
            problems.add("JFR itself dropped events");
        }
    }

    long recorded(String type) {
        return recorded.getOrDefault(type, 0L);
    }

    long requests() {
        return requests;
    }

    long lost(String source) {
        return lost.getOrDefault(source, 0L);
    }

    boolean sawLoadOf(int programId) {
        return programs.contains(programId);
    }

    Set<String> problems() {
        return problems;
    }
}
