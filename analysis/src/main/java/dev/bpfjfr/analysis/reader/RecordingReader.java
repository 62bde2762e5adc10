package dev.bpfjfr.analysis.reader;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Largest;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.protocol.catalog.Catalog;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A recording file, compressed or not, or a JFR repository. It keeps no event, and only a few chunks' constants. */
public final class RecordingReader implements EventSource, AutoCloseable {
    private static final long LONG_RECORDING_BYTES = 32 << 20;

    /** A time that is read reaches into the chunks on both sides, and the next time begins in those. */
    private static final int KEPT_PARSERS = 4;

    /** The time of its making and the pid. */
    private static final Pattern REPOSITORY_NAME = Pattern.compile("\\d{4}(_\\d\\d){5}(_\\d+)+");

    private static final int MOST_LONG_EVENTS = 10_000;

    private static final String COPY_AGAIN = "Copy or dump it again.";

    private interface Step {
        void run() throws IOException, RecordingException;
    }

    /** An event that began more than a chunk before the one that has it. A reader of that time would not come to it. */
    private record LongEvent(ChunkTimes chunk, CopiedEvent event) {}

    private final Path file;
    private final Chunks chunks = new Chunks();
    private final List<ChunkTimes> spans = new ArrayList<>();
    private final Map<ChunkTimes, ChunkParser> parsers = new LinkedHashMap<>();
    private final DoubleConsumer progress;
    private long bytes;
    private boolean isReadOnce;
    private @Nullable Metadata lastMetadata;
    private List<LongEvent> longEvents = List.of();

    private RecordingReader(Path file, DoubleConsumer progress) {
        this.file = file;
        this.progress = progress;
    }

    /**
     * @param progress is given the share of a long recording that has been read: up to 1 while all of it is, and from 1 to 2
     *     while times in it are
     */
    public static RecordingReader open(Path file, DoubleConsumer progress) throws RecordingException {
        if (Files.notExists(file)) {
            throw failure(file, "there is no such file", "Check the path.");
        } else if (!Files.isReadable(file)) {
            throw failure(file, "this user may not read it", "Use sudo, or change its owner.");
        } else if (!Files.isRegularFile(file) && !Files.isDirectory(file)) {
            throw failure(file, "it is neither a regular file nor a directory", "Copy it to a file.");
        }
        RecordingReader reader = new RecordingReader(file, progress);
        try {
            reader.attempt(reader::findChunks);
        } catch (RecordingException e) {
            reader.close();
            throw e;
        }
        return reader;
    }

    private void findChunks() throws IOException, RecordingException {
        if (Files.isDirectory(file)) {
            for (Path chunk : RepositoryChunks.chunkFiles(repositoryIn(file))) {
                chunks.addRepositoryFile(chunk);
            }
        } else {
            chunks.addFile(file);
        }
        Set<Long> seen = new HashSet<>();
        for (Chunks.Chunk chunk : chunks.all()) {
            if (seen.add(chunk.header().startNanos())) {
                spans.add(new ChunkTimes(chunk));
                bytes += chunk.header().size();
            }
        }
        spans.sort(Comparator.comparingLong(ChunkTimes::start));
        if (spans.isEmpty()) {
            throw noChunk(chunks.fault());
        }
    }

    /** JFR makes each JVM's repository inside the directory that {@code repository=} names, so that one will do too. */
    private static Path repositoryIn(Path directory) throws IOException, RecordingException {
        if (!RepositoryChunks.chunkFiles(directory).isEmpty()) {
            return directory;
        }
        List<Path> inner;
        try (Stream<Path> entries = Files.list(directory)) {
            inner = entries.filter(entry -> REPOSITORY_NAME
                            .matcher(String.valueOf(entry.getFileName()))
                            .matches())
                    .filter(Files::isDirectory)
                    .sorted()
                    .toList();
        }
        if (inner.isEmpty()) {
            throw failure(
                    directory, "it is a directory without JFR chunks", "Name a .jfr file, or a JVM's JFR repository.");
        } else if (inner.size() > 1) {
            throw failure(
                    directory,
                    "it holds the repositories of " + inner.size() + " JVMs",
                    "Name one; the newest is " + inner.get(inner.size() - 1) + ".");
        }
        return inner.get(0);
    }

    private RecordingException noChunk(@Nullable String fault) {
        if (fault != null) {
            return failure(file, fault, "Name a whole .jfr file, or one compressed with gzip or zip.");
        }
        return Files.isDirectory(file)
                ? failure(
                        file,
                        "the JVM has flushed no events to it",
                        "Flight Recorder first does that about a second after it starts.")
                : failure(
                        file,
                        "it is empty",
                        "A JVM writes it at exit; until then, use 'jcmd PID JFR.dump'."
                                + " After a kill, name the JVM's JFR repository, a directory in its java.io.tmpdir.");
    }

    /** What is wrong with a file of which only the first chunks can be read, or null. */
    public @Nullable String damage() {
        return chunks.fault() == null
                ? null
                : "Only the first " + Formats.count(chunks.all().size(), "chunk") + " of " + file + " could be read: "
                        + chunks.fault() + ". Later events are missing.";
    }

    @Override
    public List<Extent> extents() {
        return spans.stream().flatMap(ChunkTimes::extents).toList();
    }

    @Override
    public void read(EventSink sink) throws RecordingException {
        Largest<LongEvent> longest = new Largest<>(MOST_LONG_EVENTS);
        long done = 0;
        for (int i = 0; i < spans.size(); i++) {
            ChunkTimes span = spans.get(i);
            long reach = i < 2 ? Long.MIN_VALUE : spans.get(i - 1).start();
            read(span, sink.and(type -> {
                boolean mayBeLate = Catalog.isAgentType(type);
                return event -> {
                    span.add(event, mayBeLate);
                    if (event.start() < reach && event.duration() > 1 && longest.admits(event.duration())) {
                        longest.add(event.duration(), new LongEvent(span, new CopiedEvent(event)));
                    }
                };
            }));
            done += span.bytes();
            show((double) done / bytes);
        }
        longEvents = longest.all();
        isReadOnce = true;
    }

    @Override
    public void read(Interval time, EventSink sink) throws RecordingException {
        Set<ChunkTimes> wanted = new LinkedHashSet<>();
        long done = 0;
        for (int i = 0; i < spans.size(); i++) {
            // An event is written when it ends, which may be in the next chunk.
            if (spans.get(i).ends().touches(time)) {
                wanted.addAll(spans.subList(i, Math.min(spans.size(), i + 2)));
            }
            done += spans.get(i).ends().end() <= time.end() ? spans.get(i).bytes() : 0;
        }
        for (ChunkTimes span : wanted) {
            read(span, sink);
        }
        Map<String, Consumer<Event>> consumers = new HashMap<>();
        for (LongEvent each : longEvents) {
            if (each.event.touches(time) && !wanted.contains(each.chunk)) {
                consumers.computeIfAbsent(each.event.type(), sink::forType).accept(each.event);
            }
        }
        if (isReadOnce) {
            show(1 + (double) done / bytes);
        }
    }

    private synchronized void show(double share) {
        if (bytes > LONG_RECORDING_BYTES) {
            progress.accept(share);
        }
    }

    private void read(ChunkTimes span, EventSink sink) throws RecordingException {
        attempt(() -> parserOf(span).read(sink));
    }

    private synchronized ChunkParser parserOf(ChunkTimes span) throws IOException {
        ChunkParser parser = parsers.remove(span);
        if (parser == null) {
            if (parsers.size() == KEPT_PARSERS) {
                parsers.remove(parsers.keySet().iterator().next());
            }
            ByteBuffer chunk = span.chunk.bytes().get();
            lastMetadata = Metadata.of(chunk, span.chunk.header(), lastMetadata);
            parser = new ChunkParser(span.chunk.header(), chunk, lastMetadata);
        }
        parsers.put(span, parser);
        return parser;
    }

    private void attempt(Step step) throws RecordingException {
        try {
            step.run();
        } catch (AccessDeniedException e) {
            throw failure(file, "this user may not read " + e.getFile(), "Use sudo, or change its owner.");
        } catch (Chunks.NoRoomException e) {
            throw failure(
                    file,
                    "it could not be unpacked to a temporary file (" + e.getMessage() + ")",
                    "Unpack it yourself, or give java -Djava.io.tmpdir= a directory with room.");
        } catch (EOFException | InternalError e) {
            // The JVM throws that error if a mapped file is cut short.
            throw failure(file, "it is truncated", COPY_AGAIN);
        } catch (IOException | RuntimeException e) {
            throw failure(
                    file,
                    "it is damaged ("
                            + Objects.toString(e.getMessage(), e.getClass().getSimpleName()) + ")",
                    COPY_AGAIN);
        }
    }

    private static RecordingException failure(Path file, String cause, String remedy) {
        return new RecordingException("Cannot read " + file + ": " + cause + ". " + remedy);
    }

    @Override
    public void close() {
        try {
            chunks.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
