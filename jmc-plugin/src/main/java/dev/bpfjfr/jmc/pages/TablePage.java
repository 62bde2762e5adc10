package dev.bpfjfr.jmc.pages;

import dev.bpfjfr.analysis.rules.Topic;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;

/** A page with a histogram above a list and a chart. It is a state of JMC's own page type, and so needs no code in JMC. */
final class TablePage {
    private final String id;
    private final String name;
    private final String description;
    private final List<Column> list = new ArrayList<>(List.of(Column.START));
    private final List<String> totals = new ArrayList<>();
    private List<String> types = List.of();
    private List<Column> charted = List.of();
    private Column groupBy = Column.TYPE;
    private @Nullable String typePattern;
    private @Nullable Topic topic;
    private @Nullable Field unless;

    TablePage(String id, String name, String description) {
        this.id = id;
        this.name = name;
        this.description = description;
    }

    TablePage showing(Layout... layouts) {
        types = Stream.of(layouts).map(Layout::name).toList();
        return this;
    }

    TablePage showingTypesThatMatch(String pattern) {
        typePattern = pattern;
        return this;
    }

    /** Leaves out the events that have this flag set. */
    TablePage unless(Field flag) {
        unless = flag;
        return this;
    }

    TablePage withVerdictsOn(Topic shown) {
        topic = shown;
        return this;
    }

    TablePage groupedBy(Column column) {
        groupBy = column;
        return this;
    }

    TablePage groupedBy(Field field) {
        return groupedBy(Column.of(field));
    }

    /** Totals and charts the events' durations, and lists each. */
    TablePage timed() {
        totals.addAll(List.of("SUM" + Column.DURATION.id(), "MAX" + Column.DURATION.id()));
        charted = List.of(Column.DURATION);
        return listing(Column.DURATION);
    }

    /** The histogram is sorted by its first total, or else by its count. */
    TablePage summing(Field... fields) {
        Stream.of(fields).forEach(field -> totals.add("SUM" + Column.of(field).id()));
        return this;
    }

    /** Without this or {@link #timed}, the chart counts events. */
    TablePage charting(Field... fields) {
        charted = Stream.of(fields).map(Column::of).toList();
        return this;
    }

    TablePage listing(Column... columns) {
        list.addAll(List.of(columns));
        return this;
    }

    TablePage listing(Field... fields) {
        return listing(Stream.of(fields).map(Column::of).toArray(Column[]::new));
    }

    /** Returns the page's element, to which the pages below it can be added. */
    Element addTo(Element parent) {
        Element page = Xml.add(
                parent, "page", "id", "dev.bpfjfr." + id, "factory", "org.openjdk.jmc.flightrecorder.ui.itemhandler");
        Element state = Xml.add(page, "state", "name", name, "showFilter", "false", "description", description);
        if (typePattern != null) {
            Xml.add(state, "pageFilter", "kind", "TYPE_MATCHES", "typeMatches", typePattern);
        } else if (unless != null) {
            Element both = Xml.add(state, "pageFilter", "kind", "AND");
            Xml.addFilter(both, "filter", types);
            Xml.add(both, "filter", "kind", "EQUALS", "field", unless.name(), "type", "boolean", "value", "false");
        } else {
            Xml.addFilter(state, "pageFilter", types);
        }
        if (topic != null) {
            Xml.add(state, "topic", "value", topic.id());
        }
        addHistogram(state);
        Element listAndChart = Xml.add(state, "listAndChart");
        Element listSettings = Xml.add(listAndChart, "listSettings", "sortColumn", Column.START.id());
        list.forEach(column ->
                Xml.add(listSettings, "column", "id", column.id(), "width", Integer.toString(column.width())));
        Element chart = Xml.add(listAndChart, "chartSettings", "showSpanChart", "true");
        if (charted.isEmpty()) {
            chart.setAttribute("barChartAggregates", "Count");
        } else {
            chart.setAttribute(
                    "barChartAttributes",
                    charted.stream().map(column -> column.id() + ";Total").collect(Collectors.joining(",")));
        }
        Xml.add(state, "histogramSash", "weights", "1,2");
        return page;
    }

    private void addHistogram(Element state) {
        String count = "itemhistogram.count";
        Element histogram = Xml.add(state, "histogram", "groupBy", groupBy.attribute());
        Element table = Xml.add(histogram, "table", "sortColumn", totals.isEmpty() ? count : totals.get(0));
        Xml.add(table, "column", "id", "itemhistogram.key", "width", "480");
        List<Element> columns = new ArrayList<>(List.of(Xml.add(table, "column", "id", count, "width", "90")));
        totals.forEach(total -> columns.add(Xml.add(table, "column", "id", total, "width", "140")));
        columns.get(totals.isEmpty() ? 0 : 1).setAttribute("sortAscending", "false");
    }
}
