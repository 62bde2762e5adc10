package dev.bpfjfr.analysis.reader;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.text.Formats;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.io.IOToolkit;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import org.openjdk.jmc.flightrecorder.parser.IEventSink;
import org.openjdk.jmc.flightrecorder.parser.IEventSinkFactory;
import org.openjdk.jmc.flightrecorder.parser.IParserExtension;
import org.openjdk.jmc.flightrecorder.parser.ValueField;
import org.openjdk.jmc.flightrecorder.parser.synthetic.SyntheticAttributeExtension;

/**
 * Feeds a recording file, compressed or not, or a JFR repository to a sink. JMC's parser is given one chunk at a time and
 * keeps no event, so the memory that is needed is that of a few chunks and of the sink.
 */
public final class RecordingReader {
    private static final long LONG_RECORDING_BYTES = 32 << 20;

    /** Enough for the bytes and the constant pools of a chunk that is several times the usual size. */
    private static final long HEAP_PER_PARSER = 300 << 20;

    /** The time of its making and the pid. */
    private static final Pattern REPOSITORY_NAME = Pattern.compile("\\d{4}(_\\d\\d){5}(_\\d+)+");

    private static final String COPY_AGAIN = "Copy or dump it again.";

    private RecordingReader() {}

    /**
     * Returns what is wrong with a file of which only the first chunks could be read, or null.
     *
     * @param progress is given the share of the file that has been read, once the recording proves long
     */
    public static @Nullable String read(Path file, EventSink sink, DoubleConsumer progress)
            throws RecordingException, InterruptedException {
        if (Files.notExists(file)) {
            throw failure(file, "there is no such file", "Check the path.");
        } else if (!Files.isReadable(file)) {
            throw failure(file, "this user may not read it", "Use sudo, or change its owner.");
        } else if (!Files.isRegularFile(file) && !Files.isDirectory(file)) {
            throw failure(file, "it is neither a regular file nor a directory", "Copy it to a file.");
        }
        try {
            return Files.isDirectory(file) ? readRepository(file, sink, progress) : readFile(file, sink, progress);
        } catch (ExecutionException e) {
            throw failure(file, requireNonNull(e.getCause()));
        } catch (AccessDeniedException e) {
            throw failure(file, "this user may not read " + e.getFile(), "Use sudo, or change its owner.");
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            throw failure(file, e);
        }
    }

    private static @Nullable String readFile(Path file, EventSink sink, DoubleConsumer progress)
            throws IOException, ExecutionException, InterruptedException, RecordingException {
        try (FileChannel channel = FileChannel.open(file);
                InputStream in = IOToolkit.openUncompressedStream(Channels.newInputStream(channel))) {
            return damage(file, parse(in, sink, () -> showProgress(progress, channel)));
        }
    }

    private static @Nullable String readRepository(Path directory, EventSink sink, DoubleConsumer progress)
            throws IOException, ExecutionException, InterruptedException, RecordingException {
        try (RepositoryChunks in = RepositoryChunks.open(repositoryIn(directory))) {
            ChunkReader chunks = parse(in, sink, () -> progress.accept(in.shareRead()));
            if (chunks.chunks() == 0 && chunks.fault() == null) {
                throw failure(
                        directory,
                        "the JVM has flushed no events to it",
                        "Flight Recorder first does that about a second after it starts.");
            }
            return damage(directory, chunks);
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

    private static ChunkReader parse(InputStream in, EventSink sink, Runnable showProgress)
            throws ExecutionException, InterruptedException {
        ChunkReader chunks = new ChunkReader(in, bytes -> {
            if (bytes > LONG_RECORDING_BYTES) {
                showProgress.run();
            }
        });
        parseAll(chunks, sink);
        return chunks;
    }

    private static void parseAll(ChunkReader chunks, EventSink sink) throws ExecutionException, InterruptedException {
        Runtime runtime = Runtime.getRuntime();
        int parsers =
                (int) Math.max(1, Math.min(runtime.availableProcessors() - 1, runtime.maxMemory() / HEAP_PER_PARSER));
        List<IParserExtension> extensions = List.of(new SyntheticAttributeExtension(), new Feed(sink));
        ExecutorService pool = Executors.newFixedThreadPool(parsers);
        try {
            Deque<Future<?>> running = new ArrayDeque<>();
            // Dumps that overlap share chunks, and may have been joined.
            Set<Long> seen = new HashSet<>();
            for (ChunkReader.Chunk chunk = chunks.next(); chunk != null; chunk = chunks.next()) {
                InputStream bytes = chunk.bytes();
                if (seen.add(chunk.startNanos())) {
                    running.add(pool.submit(() -> JfrLoaderToolkit.loadEvents(bytes, extensions)));
                }
                if (running.size() == parsers) {
                    running.remove().get();
                }
            }
            for (Future<?> parser : running) {
                parser.get();
            }
        } finally {
            pool.shutdownNow();
        }
    }

    private static @Nullable String damage(Path file, ChunkReader chunks) throws RecordingException {
        String fault = chunks.fault();
        if (chunks.chunks() == 0) {
            throw fault == null
                    ? failure(
                            file,
                            "it is empty",
                            "A JVM writes it at exit; until then, use 'jcmd PID JFR.dump'."
                                    + " After a kill, name the JVM's JFR repository, a directory in its java.io.tmpdir.")
                    : failure(file, fault, "Name a whole .jfr file, or one compressed with gzip or zip.");
        }
        return fault == null
                ? null
                : "Only the first " + Formats.count(chunks.chunks(), "chunk") + " of " + file + " could be read: "
                        + fault + ". Later events are missing.";
    }

    private static void showProgress(DoubleConsumer progress, FileChannel channel) {
        try {
            progress.accept((double) channel.position() / channel.size());
        } catch (IOException e) {
            // The next read reports it.
        }
    }

    private static RecordingException failure(Path file, Throwable cause) {
        if (cause instanceof OutOfMemoryError) {
            return failure(file, "it does not fit in the heap", "Give java a larger -Xmx, or use 'jfr disassemble'.");
        } else if (cause instanceof EOFException) {
            return failure(file, "it is truncated", COPY_AGAIN);
        }
        return failure(
                file,
                "it is damaged ("
                        + Objects.toString(cause.getMessage(), cause.getClass().getSimpleName()) + ")",
                COPY_AGAIN);
    }

    private static RecordingException failure(Path file, String cause, String remedy) {
        return new RecordingException("Cannot read " + file + ": " + cause + ". " + remedy);
    }

    /** Takes the place of JMC's store of events. Parsers run in parallel, so each call holds the sink's lock. */
    private record Feed(EventSink sink) implements IParserExtension, IEventSinkFactory {
        @Override
        public IEventSinkFactory getEventSinkFactory(IEventSinkFactory store) {
            return this;
        }

        @Override
        public IEventSink create(
                String type, String label, String[] category, String description, List<ValueField> fields) {
            Consumer<Event> consumer;
            synchronized (sink) {
                consumer = sink.forType(type);
            }
            JmcEvent event = new JmcEvent(
                    type, fields.stream().map(ValueField::getIdentifier).toList());
            return values -> {
                synchronized (sink) {
                    consumer.accept(event.of(index -> values[index]));
                }
            };
        }

        @Override
        public void flush() {}
    }
}
