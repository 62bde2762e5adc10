package dev.bpfjfr.jfr;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.protocol.catalog.AgentEvents;
import dev.bpfjfr.protocol.layout.Layout;
import java.util.List;
import jdk.jfr.EventType;
import org.junit.jupiter.api.Test;

class VersionEventTest {
    @Test
    void itIsTheTypeThatTheCatalogueDescribes() {
        EventType type = EventType.getEventType(VersionEvent.class);
        Layout layout = AgentEvents.VERSION;

        assertThat(List.of(type.getName(), type.getLabel(), type.getDescription(), type.getCategoryNames()))
                .containsExactly(layout.name(), layout.label(), layout.description(), layout.category());
        assertThat(type.getFields().stream()
                        .filter(field -> !field.getName().matches("startTime|duration|eventThread|stackTrace"))
                        .map(field -> List.of(field.getName(), field.getLabel(), field.getDescription())))
                .containsExactlyElementsOf(layout.fields().stream()
                        .map(field -> List.of(field.name(), field.label(), field.description()))
                        .toList());
    }
}
