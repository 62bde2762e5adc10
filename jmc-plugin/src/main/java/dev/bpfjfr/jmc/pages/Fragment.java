package dev.bpfjfr.jmc.pages;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.analysis.model.PauseKind;
import dev.bpfjfr.analysis.rules.Topic;
import dev.bpfjfr.jmc.parser.AddedFields;
import dev.bpfjfr.protocol.catalog.AgentEvents;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.ProbeEvents;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import java.io.File;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.transform.OutputKeys;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.w3c.dom.Document;
import org.w3c.dom.Element;

/** Writes {@code fragment.xml}, which declares the plugin's pages. JMC keeps a user's changes to a page under its id. */
public final class Fragment {
    private static final Layout[] STALLS =
            Stream.of(StallCause.values()).map(StallCause::layout).toArray(Layout[]::new);

    private static final Field[] TIMES = {
        KernelEvents.RUN_QUEUE_TIME, KernelEvents.ON_CPU_TIME, KernelEvents.BLOCKED_TIME
    };

    private Fragment() {}

    /** @param arguments the file to write */
    public static void main(String[] arguments) throws ParserConfigurationException, TransformerException {
        Document document =
                DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().newDocument();
        Element fragment = document.createElement("fragment");
        document.appendChild(fragment);
        Xml.add(
                Xml.add(fragment, "extension", "point", "org.openjdk.jmc.flightrecorder.rules.ruleProvider"),
                "ruleProvider");
        Element pages = Xml.add(
                Xml.add(fragment, "extension", "point", "org.openjdk.jmc.flightrecorder.ui.datapage"),
                "pages",
                "weight",
                "200");
        addRequests(pages);
        addWaits(pages);
        addStalls(pages);
        addPrograms(pages);
        addProbes(pages);

        Transformer writer = TransformerFactory.newDefaultInstance().newTransformer();
        writer.setOutputProperty(OutputKeys.INDENT, "yes");
        writer.transform(new DOMSource(document), new StreamResult(new File(arguments[0])));
    }

    private static void addStalls(Element pages) {
        Element stalls = new TablePage(
                        "stalls",
                        "Kernel Stalls",
                        "Times when the kernel kept a thread of the JVM from running, by cause.")
                .showing(STALLS)
                .withVerdictsOn(Topic.STALLS)
                .timed()
                .listing(Column.TYPE)
                .listing(AddedFields.WAITED_FOR)
                .listing(Column.THREAD)
                .addTo(pages);
        new TablePage("stalls.threads", "By Thread", "The stalls of each thread.")
                .showing(STALLS)
                .groupedBy(Column.THREAD)
                .timed()
                .listing(Column.THREAD, Column.TYPE)
                .listing(AddedFields.WAITED_FOR, Fields.VIRTUAL_THREAD)
                .addTo(stalls);
        addLanes(stalls);
        for (StallCause cause : StallCause.values()) {
            // Addresses, host pids and the like are left to the event browser, to keep the list narrow.
            List<Field> unlisted =
                    List.of(Fields.CULPRIT_HOST_PID, Fields.ADDRESS, Fields.IDLE, Fields.CAUSE, Fields.HOLDER);
            pageOf(cause)
                    .showing(cause.layout())
                    .groupedBy(cause.subject())
                    .timed()
                    .listing(Column.THREAD)
                    .listing(cause.payload().stream()
                            .filter(field -> !unlisted.contains(field))
                            .toArray(Field[]::new))
                    .addTo(stalls);
        }
        new TablePage("stalls.retransmits", "TCP Retransmits", "Segments that were sent again, by peer.")
                .showing(KernelEvents.TCP_RETRANSMIT)
                .groupedBy(KernelEvents.REMOTE_ADDRESS)
                .listing(KernelEvents.LOCAL_ADDRESS, KernelEvents.REMOTE_ADDRESS, KernelEvents.TCP_STATE)
                .addTo(stalls);
        new TablePage(
                        "stalls.summary",
                        "Thread Time",
                        "Where the time of each thread went, waits under the threshold included.")
                .showing(KernelEvents.THREAD_SUMMARY)
                .groupedBy(Column.THREAD)
                .summing(summable(TIMES))
                .summing(summable(KernelEvents.IDLE_TIME))
                .listing(Column.THREAD)
                .listing(TIMES)
                .listing(KernelEvents.IDLE_TIME)
                .charting(summable(KernelEvents.RUN_QUEUE_TIME, KernelEvents.ON_CPU_TIME))
                .addTo(stalls);
        new TablePage("stalls.methods", "Method Calls", "Calls of the methods named with method=.")
                .showing(KernelEvents.METHOD_CALL)
                .groupedBy(KernelEvents.METHOD)
                .timed()
                .summing(summable(TIMES))
                .listing(KernelEvents.METHOD, AddedFields.MAIN_CAUSE)
                .listing(Column.THREAD)
                .listing(TIMES)
                .addTo(stalls);
    }

    private static Field[] summable(Field... fields) {
        return Stream.of(fields).map(AddedFields::summable).toArray(Field[]::new);
    }

    private static void addRequests(Element pages) {
        Element requests = ofRequests(new TablePage(
                        "requests",
                        "Requests",
                        "The slow requests of Tomcat, Jetty and the JDK's HttpServer, by name."))
                .withVerdictsOn(Topic.REQUESTS)
                .groupedBy(RequestEvents.NAME)
                .addTo(pages);
        ofRequests(new TablePage(
                        "requests.causes", "By Main Cause", "The slow requests, by what most of their time went to."))
                .groupedBy(AddedFields.MAIN_CAUSE)
                .addTo(requests);
    }

    private static TablePage ofRequests(TablePage page) {
        return page.showing(RequestEvents.REQUEST)
                .timed()
                .summing(summable(RequestEvents.QUEUE_TIME))
                .summing(summable(TIMES))
                .listing(RequestEvents.NAME, AddedFields.MAIN_CAUSE, RequestEvents.STATUS, RequestEvents.QUEUE_TIME)
                .listing(TIMES)
                .listing(Column.THREAD)
                .listing(RequestEvents.TRACE_ID);
    }

    private static void addWaits(Element pages) {
        Element waits = ofWaits(new TablePage(
                        "waits", "Wait Totals", "All waits of any length, by cause. Waits for work are left out."))
                .withVerdictsOn(Topic.WAITS)
                .groupedBy(Fields.CAUSE)
                .addTo(pages);
        ofWaits(new TablePage("waits.targets", "By Target", "The same waits, by file, peer or process."))
                .groupedBy(Fields.TARGET)
                .addTo(waits);
        ofWaits(new TablePage("waits.threads", "By Thread", "The same waits, by thread."))
                .groupedBy(Column.THREAD)
                .addTo(waits);
    }

    private static TablePage ofWaits(TablePage page) {
        return page.showing(WaitEvents.SUMMARY)
                .unless(Fields.IDLE)
                .summing(WaitEvents.WAIT_TIME, AddedFields.summable(WaitEvents.COUNT))
                .listing(Column.THREAD)
                .listing(
                        Fields.CAUSE,
                        Fields.TARGET,
                        Fields.DETAIL,
                        AddedFields.summable(WaitEvents.COUNT),
                        WaitEvents.WAIT_TIME)
                .charting(WaitEvents.WAIT_TIME);
    }

    /** A cause with no title of its own here gets that of its event type. */
    private static TablePage pageOf(StallCause cause) {
        Layout type = cause.layout();
        return Map.of(
                        StallCause.RUN_QUEUE,
                                new TablePage(
                                        "stalls.runqueue", "Run Queue", "Waits for a CPU, by what held it longest."),
                        StallCause.THROTTLE,
                                new TablePage(
                                        "stalls.throttle",
                                        "CPU Quota",
                                        "Waits for the next period of a CPU quota, by cgroup."),
                        StallCause.PAGE_FAULT,
                                new TablePage("stalls.faults", "Page Faults", "Waits for pages, by mapped file."),
                        StallCause.BLOCKED,
                                new TablePage(
                                        "stalls.blocked", "System Calls", "Sleeps in system calls, by file or peer."),
                        StallCause.RECLAIM,
                                new TablePage(
                                        "stalls.reclaim",
                                        "Memory Reclaim",
                                        "Time spent freeing memory before any could be had."))
                .getOrDefault(
                        cause,
                        new TablePage(
                                "stalls." + cause.name().toLowerCase(Locale.ROOT),
                                type.label(),
                                type.description() + "."));
    }

    /** JMC calls this page Threads, whatever its state says. */
    private static void addLanes(Element parent) {
        Element state = Xml.add(
                Xml.add(
                        parent,
                        "page",
                        "id",
                        "dev.bpfjfr.stalls.lanes",
                        "factory",
                        "org.openjdk.jmc.flightrecorder.ui.threads"),
                "state");
        // JMC derives a type's colour from its name, and gives these two nearly the same blue. A lane each tells them
        // apart.
        Map<Boolean, List<String>> stalls = Stream.of(StallCause.values())
                .collect(Collectors.partitioningBy(
                        cause -> cause == StallCause.RUN_QUEUE || cause == StallCause.THROTTLE,
                        Collectors.mapping(StallCause::type, Collectors.toList())));
        addLane(state, "Waiting for a CPU", true, requireNonNull(stalls.get(true)));
        addLane(state, "Stalled in the Kernel", true, requireNonNull(stalls.get(false)));
        addLane(state, "Waiting for a Lock", true, List.of(JvmWait.MONITOR_ENTER.type()));
        addLane(
                state,
                "Pauses",
                true,
                Stream.of(PauseKind.GC, PauseKind.VM_OPERATION)
                        .map(PauseKind::type)
                        .toList());
        addLane(state, "Requests", false, List.of(RequestEvents.REQUEST.name()));
        // Idle threads are parked all the time, so this lane would take half of each row.
        addLane(
                state,
                "Parked or Asleep",
                false,
                Stream.of(JvmWait.MONITOR_WAIT, JvmWait.PARK, JvmWait.SLEEP)
                        .map(JvmWait::type)
                        .toList());
        // The table of threads, in which a few can be chosen, is folded away unless it has a weight.
        Xml.add(state, "pageSash", "weights", "1,3");
    }

    private static void addLane(Element state, String name, boolean enabled, List<String> types) {
        Xml.addFilter(
                Xml.add(state, "threadLane", "name", name, "enabled", Boolean.toString(enabled)), "filter", types);
    }

    private static void addPrograms(Element pages) {
        Field name = AddedFields.PROGRAM;
        Field id = ProgramEvents.PROGRAM_ID;
        Element programs = new TablePage(
                        "programs",
                        "BPF Programs",
                        "The BPF programs on the host. Each is listed again in every chunk.")
                .showing(ProgramEvents.PROGRAM)
                .withVerdictsOn(Topic.PROGRAMS)
                .groupedBy(name)
                .listing(
                        name,
                        id,
                        ProgramEvents.PROGRAM_TYPE,
                        ProgramEvents.LOADER_NAME,
                        AddedFields.ATTACHED_TO,
                        AddedFields.MAP_NAMES)
                .addTo(pages);
        new TablePage("programs.loads", "Loads and Unloads", "Programs that came or went during the recording.")
                .showing(ProgramEvents.LOAD, ProgramEvents.UNLOAD)
                .groupedBy(name)
                .listing(Column.TYPE)
                .listing(name, id, ProgramEvents.PROGRAM_TYPE, ProgramEvents.LOADER_NAME, ProgramEvents.LOADER_PID)
                .addTo(programs);
        new TablePage(
                        "programs.cost",
                        "Cost on the Host",
                        "How often and how long each program ran, for any process. Needs cost=on.")
                .showing(ProgramEvents.STATISTICS)
                .groupedBy(name)
                .summing(ProgramEvents.RUN_TIME, ProgramEvents.RUN_COUNT)
                .listing(name, id, ProgramEvents.RUN_TIME, ProgramEvents.RUN_COUNT)
                .charting(ProgramEvents.RUN_TIME)
                .addTo(programs);
        new TablePage(
                        "programs.samples",
                        "Cost to the JVM",
                        "CPU samples of the threads of the JVM that fell in a program. Needs cost=on.")
                .showing(ProgramEvents.SAMPLE)
                .groupedBy(name)
                .listing(Column.THREAD)
                .listing(name, id, ProgramEvents.FUNCTION_NAME, ProgramEvents.SOURCE_LINE)
                .addTo(programs);
    }

    private static void addProbes(Element pages) {
        Element probes = new TablePage("probes", "Probes and Counters", "What each probe= and load= recorded, by type.")
                .showingTypesThatMatch("bpf\\.(Probe|Call|Counter|Print|MapEntry|\\w+\\..+)")
                .withVerdictsOn(Topic.AGENT)
                .listing(Column.TYPE, Column.DURATION)
                .addTo(pages);
        new TablePage("probes.calls", "Calls", "Calls timed from entry to return, by probe.")
                .showing(ProbeEvents.CALL)
                .groupedBy(ProbeEvents.PROBE_NAME)
                .timed()
                .listing(Column.THREAD)
                .listing(ProbeEvents.PROBE_NAME, ProbeEvents.ARGUMENTS.get(0), ProbeEvents.RETURN_VALUE)
                .addTo(probes);
        new TablePage("probes.counters", "Counters", "The change of each counter, over all threads of the JVM.")
                .showing(ProbeEvents.COUNTER)
                .groupedBy(ProbeEvents.COUNTER_NAME)
                .summing(ProbeEvents.COUNTER_CHANGE)
                .listing(ProbeEvents.COUNTER_NAME, ProbeEvents.COUNTER_CHANGE, ProbeEvents.COUNTER_VALUE)
                .charting(ProbeEvents.COUNTER_CHANGE)
                .addTo(probes);
        new TablePage("probes.features", "Agent Features", "Which parts of the agent ran, and why others did not.")
                .showing(AgentEvents.FEATURE)
                .groupedBy(AgentEvents.FEATURE_NAME)
                .listing(AgentEvents.FEATURE_NAME, AgentEvents.ACTIVE, AgentEvents.REASON)
                .addTo(probes);
        // The chart counts the events, since some losses have no count of their own.
        new TablePage("probes.losses", "Lost Records", "Records that were dropped before they could be read.")
                .showing(AgentEvents.DATA_LOSS)
                .groupedBy(AgentEvents.LOSS_SOURCE)
                .summing(summable(AgentEvents.LOSS_COUNT))
                .listing(AgentEvents.LOSS_SOURCE, AgentEvents.LOSS_COUNT)
                .addTo(probes);
    }
}
