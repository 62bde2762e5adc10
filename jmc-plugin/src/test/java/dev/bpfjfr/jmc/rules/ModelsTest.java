package dev.bpfjfr.jmc.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.rules.Analysis;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.ItemCollectionToolkit;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

class ModelsTest {
    @Name("test.Tick")
    static class Tick extends Event {}

    private List<IItem> ticks;

    @BeforeEach
    void recordThreeEvents(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("ticks.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            for (int i = 0; i < 3; i++) {
                new Tick().commit();
            }
            recording.dump(file);
        }
        ticks = JfrLoaderToolkit.loadEvents(file.toFile()).apply(ItemFilters.type("test.Tick")).stream()
                .flatMap(IItemIterable::stream)
                .toList();
    }

    private IItemCollection select(int first, int second) {
        return ItemCollectionToolkit.build(List.of(ticks.get(first), ticks.get(second)).stream());
    }

    @Test
    void collectionsOfTheSameEventsShareAModel() throws Exception {
        assertThat(Models.of(select(0, 1))).isSameAs(Models.of(select(0, 1)));
    }

    @Test
    void anotherSelectionGetsItsOwn() throws Exception {
        Analysis model = Models.of(select(0, 1));

        assertThat(Models.of(select(0, 2))).isNotSameAs(model);
    }
}
