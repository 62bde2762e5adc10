package dev.bpfjfr.collector.programs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bpfjfr.collector.core.Collector;
import dev.bpfjfr.collector.core.Feature;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Numbers;
import dev.bpfjfr.protocol.messages.Emitter;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProgramTrackerTest {
    private record Event(int programId, String type, boolean own) {}

    private final Map<Integer, Layout> layouts = new HashMap<>();
    private final List<Integer> loaded = new ArrayList<>();
    private final List<Event> events = new ArrayList<>();
    private Collector collector;
    private String refusedType;

    @ParameterizedTest
    @ValueSource(strings = {"bpf.Function", "bpf.ProgramLoad", "bpf.Program"})
    void anEventThatFindsTheHeapFullIsWrittenLater(String type) throws BpfException {
        try (Fd trial = HostPrograms.loadEmpty("trial")) {
            assumeTrue(trial != null, "loading a program needs root");
        }
        refusedType = type;
        List<Feature> features = new ArrayList<>(ProgramFeatures.of(new ProgramSettings(true, false, false)));
        features.add(new Feature("loader", true, context -> {
            for (String name : List.of("first", "second")) {
                Fd program = context.resources().own(HostPrograms.loadEmpty(name));
                loaded.add(HostPrograms.info(program).id());
            }
            collector.flush(1, true);
            return Source.NONE;
        }));
        collector = new Collector(features, Tracee.self(), emitter());

        collector.run();

        assertThat(refusedType).isNull();
        assertThat(loaded)
                .hasSize(2)
                .allSatisfy(id -> assertThat(events)
                        .filteredOn(event -> event.programId == id)
                        .contains(new Event(id, "bpf.Function", false))
                        .containsOnlyOnce(new Event(id, "bpf.ProgramLoad", true), new Event(id, "bpf.Program", true)));
    }

    private Emitter emitter() {
        return (Emitter) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Emitter.class}, (self, method, arguments) -> {
                    switch (method.getName()) {
                        case "declare" -> layouts.put((int) arguments[0], (Layout) arguments[1]);
                        case "record" -> record(layouts.get((int) arguments[0]), (ByteBuffer) arguments[4]);
                        case "flushed" -> collector.stop();
                        default -> {}
                    }
                    return null;
                });
    }

    private void record(Layout layout, ByteBuffer data) {
        int id = (int) read(layout, ProgramEvents.PROGRAM_ID, 32, data);
        if (loaded.contains(id) && layout.name().equals(refusedType)) {
            refusedType = null;
            throw new OutOfMemoryError();
        }
        events.add(new Event(id, layout.name(), read(layout, ProgramEvents.OWN, 8, data) != 0));
    }

    /** 0 if the layout has no such field. */
    private static long read(Layout layout, Field wanted, int bits, ByteBuffer data) {
        return layout.fields().stream()
                .filter(field -> field.name().equals(wanted.name()))
                .mapToLong(field -> Numbers.read(data, 0, data.limit(), field.bitOffset(), bits, false))
                .sum();
    }
}
