package dev.bpfjfr.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Stored;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.openjdk.jmc.common.IDisplayable;
import org.openjdk.jmc.common.IState;
import org.openjdk.jmc.common.item.Aggregators;
import org.openjdk.jmc.common.item.Attribute;
import org.openjdk.jmc.common.item.IAttribute;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.ItemCollectionToolkit;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.common.item.PersistableItemFilter;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.LinearKindOfQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.common.util.StateToolkit;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import org.openjdk.jmc.flightrecorder.rules.IRule;
import org.openjdk.jmc.flightrecorder.rules.RuleRegistry;

/** JMC ignores a filter or column that matches nothing, so each is applied to real events here, as JMC would. */
class JmcPagesIT {
    /** None of the recordings is of a JDK with virtual threads. */
    private static final String MAY_BE_EMPTY = "virtualThread:text";

    private static final List<IItemCollection> RECORDINGS = new ArrayList<>();

    private static IItemCollection withoutAgent;

    @BeforeAll
    static void load(@TempDir Path directory) throws Exception {
        RECORDINGS.add(JfrLoaderToolkit.loadEvents(Stored.joined(
                        directory.resolve("faults.jfr"),
                        "starved",
                        "throttled",
                        "page-faults",
                        "slow-sync",
                        "reclaim",
                        "retransmits",
                        "costly",
                        "waits",
                        "gc-pause")
                .toFile()));
        for (String name : List.of("probes", "stopped", "named-waits", "requests")) {
            RECORDINGS.add(JfrLoaderToolkit.loadEvents(Stored.recording(name).toFile()));
        }
        new Jvm(Jdk.V17, directory)
                .flags("-XX:StartFlightRecording:filename=plain.jfr")
                .run("gc")
                .quietOutput();
        withoutAgent =
                JfrLoaderToolkit.loadEvents(directory.resolve("plain.jfr").toFile());
        new Jvm(Jdk.V17, directory).main(Losses.class).run("losses.jfr").quietOutput();
        RECORDINGS.add(
                JfrLoaderToolkit.loadEvents(directory.resolve("losses.jfr").toFile()));
    }

    /** Writes a loss that nothing counted. */
    static final class Losses {
        @Name("bpf.DataLoss")
        static final class Loss extends Event {
            String source = "programs";
            long count = Long.MIN_VALUE;
        }

        public static void main(String[] file) throws Exception {
            try (Recording recording = new Recording()) {
                recording.start();
                new Loss().commit();
                recording.dump(Path.of(file[0]));
            }
        }
    }

    static Stream<Named<IState>> pages() throws Exception {
        try (ZipFile plugin = new ZipFile(Built.PLUGIN.toFile())) {
            String xml = new String(
                    plugin.getInputStream(plugin.getEntry("fragment.xml")).readAllBytes(), UTF_8);
            return children(StateToolkit.fromXMLString(xml), "extension")
                    .flatMap(extension -> children(extension, "pages"))
                    .flatMap(JmcPagesIT::below)
                    .map(page -> Named.of(page.getAttribute("id"), page.getChild("state")));
        }
    }

    static Stream<Named<IState>> tablePages() throws Exception {
        return pages().filter(page -> page.getPayload().getChild("threadLane") == null);
    }

    private static Stream<IState> below(IState parent) {
        return children(parent, "page").flatMap(page -> Stream.concat(Stream.of(page), below(page)));
    }

    private static Stream<IState> children(IState parent, String name) {
        return Stream.of(parent.getChildren(name));
    }

    /** The matching events of all recordings. Each alternative of the filter must match too. */
    private static IItemCollection select(IState filter) {
        children(filter, "filter").forEach(JmcPagesIT::select);
        IItemCollection items =
                ItemCollectionToolkit.merge(RECORDINGS::stream).apply(PersistableItemFilter.readFrom(filter));
        assertThat(items.hasItems())
                .as("an event of " + filter.getAttribute("type"))
                .isTrue();
        return items;
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyFilterAndColumnShowsSomething(IState page) {
        if (page.getChild("threadLane") != null) {
            children(page, "threadLane").forEach(lane -> select(lane.getChild("filter")));
            return;
        }
        IItemCollection items = select(page.getChild("pageFilter"));
        Map<String, IAttribute<?>> columns = new HashMap<>();
        items.forEach(some ->
                attributes(some).forEach(each -> columns.put(each.getIdentifier() + ":" + type(each), each)));

        IState histogram = page.getChild("histogram");
        assertThat(items)
                .allSatisfy(some -> assertThat(attributes(some))
                        .extracting(IAttribute::getIdentifier)
                        .contains(histogram.getAttribute("groupBy")));
        for (String id : ids(histogram.getChild("table"))) {
            if (!id.matches("itemhistogram\\.(key|count)")) {
                assertThat(id).matches("(SUM|MAX).*");
                assertSummable(items, columns, id.substring(3));
            }
        }
        for (String id : ids(page.getChild("listAndChart").getChild("listSettings"))) {
            assertThat(columns).containsKey(id);
            List<?> values =
                    items.values(columns.get(id)).get().filter(Objects::nonNull).toList();
            assertThat(id.equals(MAY_BE_EMPTY) || !values.isEmpty())
                    .as("a value in " + id)
                    .isTrue();
            assertThat(values)
                    .filteredOn(IQuantity.class::isInstance)
                    .noneMatch(value ->
                            ((IQuantity) value).displayUsing(IDisplayable.AUTO).matches("(?s)(-|NaN).*"));
            assertThat(values)
                    .as("raw JSON in " + id)
                    .noneMatch(value -> value.toString().startsWith("[{"));
        }
        String bars = page.getChild("listAndChart").getChild("chartSettings").getAttribute("barChartAttributes");
        for (String bar : bars == null ? new String[0] : bars.split(",")) {
            assertThat(bar).endsWith(";Total");
            assertSummable(items, columns, bar.replace(";Total", ""));
        }
    }

    /** JMC saves only those columns that it found. */
    @ParameterizedTest
    @MethodSource("tablePages")
    void noPageLosesAColumnOnARecordingThatLacksItsEvents(IState page) {
        for (IItemCollection recording : List.of(withoutAgent, RECORDINGS.get(0))) {
            List<String> columns = new ArrayList<>(List.of("itemhistogram.key", "itemhistogram.count"));
            recording
                    .apply(PersistableItemFilter.readFrom(page.getChild("pageFilter")))
                    .forEach(some -> attributes(some)
                            .forEach(each -> Stream.of("", "SUM", "MAX")
                                    .forEach(total -> columns.add(total + each.getIdentifier() + ":" + type(each)))));

            assertThat(ids(page.getChild("listAndChart").getChild("listSettings")))
                    .isSubsetOf(columns);
            assertThat(ids(page.getChild("histogram").getChild("table"))).isSubsetOf(columns);
            assertThat(children(page.getChild("listAndChart").getChild("listSettings"), "column"))
                    .allMatch(column -> column.getAttribute("width") != null);
        }
    }

    @Test
    void everyProgramHasAName() {
        assertThat(RECORDINGS
                        .get(0)
                        .apply(ItemFilters.type("bpf.Program", "bpf.ProgramLoad"))
                        .values(Attribute.attr("program", "program", UnitLookup.PLAIN_TEXT))
                        .get())
                .isNotEmpty()
                .doesNotContainNull()
                .doesNotContain("");
    }

    @Test
    void everyRuleHasAPage() throws Exception {
        assertThat(pages().flatMap(page -> children(page.getPayload(), "topic"))
                        .map(topic -> topic.getAttribute("value")))
                .hasSameElementsAs(RuleRegistry.getRules().stream()
                        .filter(rule -> rule.getClass().getName().startsWith("dev.bpfjfr."))
                        .map(IRule::getTopic)
                        .toList());
    }

    private static List<String> ids(IState table) {
        List<String> ids = children(table, "column")
                .map(column -> column.getAttribute("id"))
                .toList();
        assertThat(ids).contains(table.getAttribute("sortColumn"));
        return ids;
    }

    @SuppressWarnings("unchecked")
    private static void assertSummable(IItemCollection items, Map<String, IAttribute<?>> columns, String id) {
        assertThat(columns).containsKey(id);
        assertThat(columns.get(id).getContentType()).isInstanceOf(LinearKindOfQuantity.class);
        IQuantity sum = items.getAggregate(Aggregators.sum((IAttribute<IQuantity>) columns.get(id)));
        assertThat(sum.displayUsing(IDisplayable.AUTO))
                .as(id)
                .doesNotStartWith("-")
                .doesNotContain("NaN");
        assertThat(columns.get(id).getName()).doesNotStartWith("Total").isNotEqualTo("Count");
    }

    /** JMC's pages still use this deprecated list, which alone has the event type. */
    @SuppressWarnings("deprecation")
    private static List<IAttribute<?>> attributes(IItemIterable items) {
        return items.getType().getAttributes();
    }

    private static String type(IAttribute<?> attribute) {
        return attribute.getContentType().getIdentifier();
    }
}
