package dev.bpfjfr.jmc;

import dev.bpfjfr.jmc.parser.AgentEvents;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.io.IOToolkit;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.flightrecorder.CouldNotLoadRecordingException;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import org.openjdk.jmc.flightrecorder.parser.IParserExtension;
import org.openjdk.jmc.flightrecorder.parser.ParserExtensionRegistry;

/** Opens recording files, compressed or not. */
public final class Recordings {
    /** @param damage what is wrong with a file of which only the first chunks could be read */
    public record Loaded(IItemCollection events, @Nullable String damage) {}

    private static final long LONG_RECORDING_BYTES = 32 << 20;
    private static final String COPY_AGAIN = "Copy or dump it again.";

    private Recordings() {}

    /** @param progress is told the share of the file that has been read, once the recording proves long */
    public static Loaded load(Path file, DoubleConsumer progress) throws RecordingException {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw failure(
                    file,
                    Files.exists(file) ? "it is not a file that this user may read" : "there is no such file",
                    "Check the path and its owner.");
        }
        try (FileChannel channel = FileChannel.open(file);
                InputStream in = IOToolkit.openUncompressedStream(Channels.newInputStream(channel))) {
            return parse(file, new WholeChunks(in, bytes -> {
                if (bytes > LONG_RECORDING_BYTES) {
                    tell(progress, channel);
                }
            }));
        } catch (EOFException e) {
            throw failure(file, "it is truncated", COPY_AGAIN);
        } catch (IOException | CouldNotLoadRecordingException | RuntimeException e) {
            String detail = Objects.toString(e.getMessage(), e.getClass().getSimpleName());
            throw failure(file, "it is damaged (" + detail + ")", COPY_AGAIN);
        } catch (OutOfMemoryError e) {
            throw failure(file, "it does not fit in the heap", "Give java a larger -Xmx, or use 'jfr disassemble'.");
        }
    }

    private static Loaded parse(Path file, WholeChunks in)
            throws IOException, CouldNotLoadRecordingException, RecordingException {
        try {
            IItemCollection events = JfrLoaderToolkit.loadEvents(in, extensions());
            return new Loaded(
                    events,
                    in.fault() == null
                            ? null
                            : "Only the first " + Words.count(in.chunks(), "chunk") + " of " + file + " could be read: "
                                    + in.fault() + ". Later events are missing.");
        } catch (CouldNotLoadRecordingException e) {
            if (in.chunks() > 0) {
                throw e;
            }
            String fault = in.fault();
            throw fault == null
                    ? failure(file, "it is empty", "A JVM writes it at exit; until then, use 'jcmd PID JFR.dump'.")
                    : failure(file, fault, "Name a whole .jfr file, or one compressed with gzip or zip.");
        }
    }

    private static void tell(DoubleConsumer progress, FileChannel channel) {
        try {
            progress.accept((double) channel.position() / channel.size());
        } catch (IOException e) {
            // The next read reports it.
        }
    }

    /** Inside the agent's jar, no service file announces ours. */
    private static List<IParserExtension> extensions() {
        List<IParserExtension> extensions = new ArrayList<>(ParserExtensionRegistry.getParserExtensions());
        if (extensions.stream().noneMatch(AgentEvents.class::isInstance)) {
            extensions.add(new AgentEvents());
        }
        return extensions;
    }

    private static RecordingException failure(Path file, String cause, String remedy) {
        return new RecordingException("Cannot read " + file + ": " + cause + ". " + remedy);
    }
}
