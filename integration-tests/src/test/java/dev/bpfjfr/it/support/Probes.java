package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Marks;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;

/** Assertions about the events of {@code probe=}. */
public final class Probes {
    private Probes() {}

    /** The probe saw marks 0 to 9 in {@code field}, once each and on the main thread, and no other process's mark. */
    public static void assertMarks(List<RecordedEvent> events, String field) {
        List<RecordedEvent> marked = events.stream()
                .filter(event -> event.getLong(field) >> 32 == Marks.MARK >> 32)
                .toList();
        assertThat(marked)
                .extracting(event -> event.getLong(field) - Marks.MARK)
                .containsExactlyElementsOf(LongStream.range(0, 10).boxed().toList());
        assertThat(marked).extracting(Recorded::threadName).containsOnly("main");
    }

    public static void assertMarks(Recorded recorded, String type, String probe, String... fields) {
        for (String field : fields) {
            assertMarks(recorded.where(type, "probe", probe), field);
        }
    }

    public static List<RecordedEvent> of(Recorded recorded, String probe, String thread) {
        return Stream.of("bpf.Probe", "bpf.Call")
                .flatMap(type -> recorded.on(thread, type).stream())
                .filter(event -> event.getString("probe").equals(probe))
                .toList();
    }

    /** Each of the writer's writes printed "in N" and then "out N", with a counter that rose. */
    public static void assertPerfStyleWrites(Recorded recorded, int writes) {
        List<String[]> lines = recorded.on("writer", "bpf.Print").stream()
                .map(print -> print.getString("message").split(" "))
                .toList();
        assertThat(lines).hasSize(2 * writes);
        int rose = 0;
        for (int i = 0; i < lines.size(); i += 2) {
            assertThat(List.of(lines.get(i)[0], lines.get(i + 1)[0])).containsExactly("in", "out");
            rose += Long.parseLong(lines.get(i + 1)[1]) > Long.parseLong(lines.get(i)[1]) ? 1 : 0;
        }
        // The program reads its CPU's counter, and a write can move to another CPU.
        assertThat(rose).isGreaterThan(writes * 3 / 4);
    }
}
