package dev.bpfjfr.analysis.reader;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.interval.Interval;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import jdk.jfr.Recording;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordingReaderTest {
    private static final Path STORED = Path.of("../integration-tests/src/test/resources/recordings/requests.jfr.gz");

    private static byte[] stored() throws IOException {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(STORED))) {
            return in.readAllBytes();
        }
    }

    private static long countEvents(RecordingReader reader) throws RecordingException {
        long[] count = {0};
        reader.read(type -> event -> {
            event.fieldsAsText();
            event.stack();
            event.thread();
            count[0]++;
        });
        return count[0];
    }

    @Test
    void damageAnywhereIsReadOrRefusedButNeverCrashesOrHangs(@TempDir Path directory) throws Exception {
        byte[] whole = stored();
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 60; round++) {
            byte[] damaged = whole.clone();
            // One round in five hits the header.
            int at = random.nextInt(round % 5 == 0 ? ChunkHeader.BYTES : whole.length - 16);
            Arrays.fill(damaged, at, at + 1 + random.nextInt(12), (byte) (round % 2 == 0 ? 0xff : random.nextInt()));
            try (RecordingReader reader =
                    RecordingReader.open(Files.write(directory.resolve(round + ".jfr"), damaged), share -> {})) {
                countEvents(reader);
            } catch (RecordingException e) {
                assertThat(e).hasMessageStartingWith("Cannot read ");
                refused++;
            }
            Files.delete(directory.resolve(round + ".jfr"));
        }
        assertThat(refused).isBetween(5, 55);
    }

    /** As a file that was copied out of a repository is. */
    @Test
    void anUnfinishedChunkIsReadUpToItsLastFlush(@TempDir Path directory) throws Exception {
        byte[] whole = stored();
        byte[] first = Arrays.copyOf(
                whole, (int) ChunkHeader.of(ByteBuffer.wrap(whole)).size());
        byte[] unfinished = Arrays.copyOf(first, first.length + 1000);
        unfinished[ChunkHeader.STATE_AT] = 3;

        try (RecordingReader finished =
                        RecordingReader.open(Files.write(directory.resolve("a.jfr"), first), share -> {});
                RecordingReader reader =
                        RecordingReader.open(Files.write(directory.resolve("b.jfr"), unfinished), share -> {})) {
            assertThat(countEvents(reader)).isPositive().isEqualTo(countEvents(finished));
            assertThat(reader.damage()).contains("its last chunk is unfinished");
        }
    }

    @Property
    void skippingNumbersEndsWhereReadingThemDoes(@ForAll byte[] start, @ForAll @IntRange(max = 40) int count) {
        ByteBuffer bytes = ByteBuffer.wrap(Arrays.copyOf(start, start.length + 50));
        Cursor reading = new Cursor(bytes, 0);
        Cursor skipping = new Cursor(bytes, 0);
        IntStream.range(0, count).forEach(i -> reading.nextLong());

        skipping.skipNumbers(count);

        assertThat(skipping.position).isEqualTo(reading.position);
    }

    @jdk.jfr.Name("test.Span")
    static final class Span extends jdk.jfr.Event {
        String what = "long";
    }

    @Test
    void aTimeHasAnEventThatEndsSeveralChunksLaterOnce(@TempDir Path directory) throws Exception {
        try (Recording recording = new Recording()) {
            recording.start();
            Span span = new Span();
            span.begin();
            for (int i = 0; i < 5; i++) {
                // Each dump ends a chunk.
                recording.dump(directory.resolve("long.jfr"));
            }
            span.commit();
            recording.dump(directory.resolve("long.jfr"));
        }
        try (RecordingReader reader = RecordingReader.open(directory.resolve("long.jfr"), share -> {})) {
            reader.read(type -> EventSink.IGNORE);
            assertThat(reader.extents()).hasSize(6);
            for (Interval chunk : reader.extents().subList(1, 5)) {
                List<String> found = new ArrayList<>();
                reader.read(
                        new Interval.Span(chunk.middle(), chunk.middle() + 1),
                        type -> type.equals("test.Span") ? event -> found.add(event.text("what")) : EventSink.IGNORE);
                assertThat(found).containsExactly("long");
            }
        }
    }
}
