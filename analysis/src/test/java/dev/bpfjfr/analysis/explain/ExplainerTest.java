package dev.bpfjfr.analysis.explain;

import static dev.bpfjfr.analysis.event.PlainEvent.MS;
import static dev.bpfjfr.analysis.model.Models.OTHER;
import static dev.bpfjfr.analysis.model.Models.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.Models;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Waits;
import dev.bpfjfr.analysis.report.Term;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.OmittedEvent;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplainerTest {
    private static final PlainEvent REQUEST = PlainEvent.of("app.Request", WORKER, 1000, 1100);

    private static Breakdown explain(PlainEvent event, RecordingModel model) {
        return new Explainer(model).explain(Occurrence.of(event));
    }

    /** Each part as its cause, subject, milliseconds and count, with its own parts in brackets. */
    private static String tree(List<Part> parts) {
        return parts.stream()
                .map(part -> (part.activity() instanceof Activity.Unrecorded gap
                                ? gap + " " + part.nanos() / MS
                                : part.cause() + " " + part.activity().subject() + " " + part.nanos() / MS + " x"
                                        + part.count())
                        + (part.parts().isEmpty() ? "" : " [" + tree(part.parts()) + "]"))
                .collect(Collectors.joining(", "));
    }

    private static String tree(PlainEvent event, PlainEvent... others) {
        return tree(explain(event, Models.model(Models.withAgent(others))).parts());
    }

    private static PlainEvent sync(String path, long start, long end) {
        return PlainEvent.of(StallCause.BLOCKED, WORKER, start, end)
                .with(Fields.TARGET, path)
                .with(CommonFields.KERNEL_STACK, "io_schedule\next4_sync_file");
    }

    @Test
    void stallsWithOneCauseAndSubjectAreOnePart() {
        Breakdown breakdown = explain(
                REQUEST,
                Models.model(Models.withAgent(
                        sync("/wal", 1000, 1010).with(CommonFields.JAVA_STACK, "Short.sync"),
                        sync("/wal", 1020, 1060).with(CommonFields.JAVA_STACK, "Long.sync"),
                        sync("/index", 1090, 1200))));

        assertThat(tree(breakdown.parts())).isEqualTo("RUNNING_OR_SHORT_WAITS 40, file /wal 50 x2, file /index 10 x1");
        assertThat(breakdown.parts().get(1).stack()).isEqualTo("Long.sync");
    }

    @Test
    void aStallWithoutAKernelStackIsInTheSameTermAsThoseWithOne() {
        Breakdown breakdown = explain(
                REQUEST,
                Models.model(Models.withAgent(
                        sync("/wal", 1000, 1030),
                        PlainEvent.of(StallCause.BLOCKED, WORKER, 1050, 1060).with(Fields.TARGET, "/wal"))));

        assertThat(Term.of(breakdown.parts(), null, null))
                .extracting(Term::nanos)
                .containsExactly(60 * MS, 40 * MS);
    }

    /** A sentence leaves out the middle of a long path. */
    @Test
    void partsAreToldApartByValueAndNotByTheirWords() {
        String folder = "/d".repeat(100);

        assertThat(explain(
                                REQUEST,
                                Models.model(Models.withAgent(
                                        sync(folder + "/a" + folder, 1000, 1050),
                                        sync(folder + "/b" + folder, 1050, 1100))))
                        .parts())
                .hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({
        "kernel.RunQueueWait, run-queue",
        "kernel.CpuThrottle, throttle",
        "kernel.PageFault, page-fault",
        "kernel.MemoryReclaim, reclaim",
        "kernel.Blocked, unknown",
        "jdk.JavaMonitorEnter, lock",
        "jdk.ThreadPark, lock",
        "jdk.ThreadSleep, sleep",
        "jdk.SocketRead, socket",
        "jdk.FileForce, file",
        "jdk.GCPhasePause, pause"
    })
    void eachTypeHasItsCauseId(String type, String id) {
        assertThat(tree(REQUEST, PlainEvent.of(type, WORKER, 1000, 1100))).isEqualTo(id + " null 100 x1");
    }

    @ParameterizedTest
    @CsvSource({
        "/data/wal, vfs_fsync, file",
        "/run/app.fifo, anon_pipe_read, pipe",
        "pipe, pipe_write, pipe",
        "10.0.0.7:5432, sock_read_iter, socket",
        "/run/db.sock, __sys_connect, socket",
        "10.0.0.7:5432, __tcp_close, unknown",
        "[eventfd], eventfd_read, unknown"
    })
    void aSleepsKernelStackTellsAFileFromASocketAndAPipe(String target, String frame, String id) {
        PlainEvent sleep = sync(target, 1000, 1100).with(CommonFields.KERNEL_STACK, "schedule\n" + frame);

        assertThat(tree(REQUEST, sleep)).isEqualTo(id + " " + target + " 100 x1");
    }

    @Test
    void aPauseIsFollowedIntoTheThreadsThatItWaitedFor() {
        RecordedThread vm = RecordedThread.ofVm("vm", "VM Thread");

        assertThat(tree(
                        PlainEvent.of("jdk.GCPhasePause", vm, 1000, 1100),
                        PlainEvent.of(StallCause.PAGE_FAULT, vm, 1000, 1020).with(Fields.PATH, "/tmp/hsperfdata"),
                        PlainEvent.of(StallCause.THROTTLE, RecordedThread.ofVm(0, "GC Thread#0"), 1030, 1070)
                                .with(Fields.CGROUP, "/pod"),
                        PlainEvent.of(StallCause.RUN_QUEUE, RecordedThread.ofVm(1, "GC Thread#1"), 1060, 1080),
                        PlainEvent.of(StallCause.RUN_QUEUE, OTHER, 1000, 1100)))
                .isEqualTo("RUNNING_OR_SHORT_WAITS 30, thread null 50 x2 [throttle /pod 40 x1, run-queue null 10 x1],"
                        + " thread VM Thread 20 x1 [page-fault /tmp/hsperfdata 20 x1]");
    }

    @Test
    void aVirtualThreadGetsOnlyTheStallsThatNameIt() {
        PlainEvent request = PlainEvent.of("app.Request", RecordedThread.ofJava(31, "", true), 1000, 1100);

        assertThat(tree(
                        request,
                        sync("/mine", 1000, 1030).with(Fields.VIRTUAL_THREAD, "#31"),
                        sync("/theirs", 1040, 1090).with(Fields.VIRTUAL_THREAD, "#131")))
                .isEqualTo("UNACCOUNTED 70, file /mine 30 x1");
    }

    @Test
    void aWaitForWorkThatTheSummariesProveDoesNotPassForRunning() {
        PlainEvent summary = PlainEvent.of(KernelEvents.THREAD_SUMMARY.name(), WORKER, 500, 1500)
                .with(KernelEvents.ON_CPU_TIME, 20 * MS)
                .with(KernelEvents.RUN_QUEUE_TIME, 0L)
                .with(KernelEvents.BLOCKED_TIME, 980 * MS)
                .with(KernelEvents.IDLE_TIME, 980 * MS);

        assertThat(tree(REQUEST, summary)).isEqualTo("RUNNING_OR_SHORT_WAITS 20, ASLEEP 80");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            600 | cpu null 100 x0
            30  | UNACCOUNTED 70, cpu null 30 x0
            """)
    void aWaitThatHasNotEndedDoesNotPassForRunning(long ranMillis, String expected) {
        PlainEvent lastWaits = Waits.total(WORKER, 500, 900, Waits.kind(CauseId.THREAD, null), 1, 400);
        PlainEvent summary = PlainEvent.of(KernelEvents.THREAD_SUMMARY.name(), WORKER, 900, 1500)
                .with(KernelEvents.ON_CPU_TIME, ranMillis * MS);

        assertThat(tree(REQUEST, lastWaits, summary)).isEqualTo(expected);
    }

    @Test
    void stallsThatWereOmittedAtTheTimeGetANote() {
        RecordingModel model = Models.model(Models.withAgent(PlainEvent.of(OmittedEvent.LAYOUT.name(), null, 500, 1500)
                .with(OmittedEvent.TYPE, StallCause.BLOCKED.type())
                .with(OmittedEvent.COUNT, 50L)));

        assertThat(explain(REQUEST, model).notes()).containsExactly(Template.STALLS_OMITTED.of());
        assertThat(explain(PlainEvent.of("app.Request", WORKER, 2000, 2100), model)
                        .notes())
                .isEmpty();
    }

    @Test
    void timeThatNobodyWatchedIsNotCalledRunning() {
        Breakdown detached =
                explain(REQUEST, Models.model(Models.withAgent(Models.status(FeatureNames.STALLS, false, 1050))));
        assertThat(tree(detached.parts())).isEqualTo("UNACCOUNTED 100");
        assertThat(detached.notes()).containsExactly(Template.NOT_WATCHED.of());

        RecordingModel plain = Models.model(Models.withoutAgent(REQUEST));
        assertThat(tree(explain(REQUEST, plain).parts())).isEqualTo("UNACCOUNTED 100");
        assertThat(Explainer.caveats(plain.coverage()))
                .containsExactly(Template.STALLS_MISSING.of(Template.NO_AGENT.of()));
    }
}
