package dev.bpfjfr.analysis.rules;

import static dev.bpfjfr.analysis.event.PlainEvent.MS;
import static dev.bpfjfr.analysis.model.Models.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.Models;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.OmittedEvent;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import org.junit.jupiter.api.Test;

/** The recordings last 10 s. */
class CpuStarvationRuleTest {
    private static final long JVM_PID = 5;
    private static final RecordedThread COMPILER = RecordedThread.ofJava(6, "C2 CompilerThread0", false);
    private static final PlainEvent JUST_STARTED =
            PlainEvent.of("jdk.JVMInformation", null, 0, 0).with("jvmStartTime", -500 * MS);

    private static Verdict verdict(PlainEvent... events) {
        return new CpuStarvationRule().verdict(Models.analysis(Models.withAgent(events)), Limit.Values.DEFAULT);
    }

    private static PlainEvent queued(RecordedThread thread, long start, long end) {
        return PlainEvent.of(StallCause.RUN_QUEUE, thread, start, end).with(CommonFields.PROCESS_ID, JVM_PID);
    }

    private static PlainEvent behind(String name, long pid, long heldMillis, PlainEvent wait) {
        return wait.with(Fields.CULPRIT_NAME, name)
                .with(Fields.CULPRIT_PID, pid)
                .with(Fields.CULPRIT_HOST_PID, pid)
                .with(Fields.CULPRIT_TIME, heldMillis * MS);
    }

    private static PlainEvent omitted(long count, long millis) {
        return PlainEvent.of(OmittedEvent.LAYOUT.name(), null, 1000, 2000)
                .with(OmittedEvent.TYPE, StallCause.RUN_QUEUE.type())
                .with(OmittedEvent.COUNT, count)
                .with(OmittedEvent.STALL_TIME, millis * MS);
    }

    private static PlainEvent omittedBehindOwn(String name) {
        return omitted(299, 3600)
                .with(OmittedEvent.SUBJECT, name)
                .with(OmittedEvent.OWN_CULPRIT, true)
                .with(Fields.CULPRIT_TIME, 3000 * MS);
    }

    private static PlainEvent summary(RecordedThread thread, long onCpuMillis, long queuedMillis) {
        return PlainEvent.of(KernelEvents.THREAD_SUMMARY.name(), thread, 0, 10_000)
                .with(KernelEvents.ON_CPU_TIME, onCpuMillis * MS)
                .with(KernelEvents.RUN_QUEUE_TIME, queuedMillis * MS);
    }

    @Test
    void aBystanderWithASmallShareIsNotBlamed() {
        Verdict verdict = verdict(behind("backup", 9, 52, queued(WORKER, 1000, 3000)));

        assertThat(verdict.severity()).isEqualTo(Severity.WARNING);
        assertThat(verdict.summaryText() + verdict.solutionText()).doesNotContain("backup");
    }

    @Test
    void theJvmsThreadsAreOneCandidate() {
        Verdict verdict = verdict(
                behind("backup", 9, 900, queued(WORKER, 1000, 2000)),
                behind("pool-1", JVM_PID, 600, queued(WORKER, 2000, 3000)),
                behind("pool-2", JVM_PID, 750, queued(WORKER, 3000, 4000)));

        assertThat(verdict.summaryText())
                .endsWith("The JVM's own threads, such as pool-2, had the CPU for at least 45.0% of that.");
    }

    @Test
    void oneLongTurnDoesNotMakeAThreadStandForAPool() {
        Verdict verdict = verdict(
                behind("bpfjfr-stacks-3", JVM_PID, 4000, queued(WORKER, 1000, 5000))
                        .with(Fields.SEVERAL_CULPRITS, true),
                summary(RecordedThread.ofJava(20, "scheduler", false), 3000, 0),
                summary(RecordedThread.ofJava(21, "pool-1", false), 2000, 0),
                summary(RecordedThread.ofJava(22, "pool-2", false), 2500, 0));

        assertThat(verdict.summaryText()).contains("The JVM's own threads, such as pool-2,");
    }

    @Test
    void aCulpritIsRankedByItsOwnTurnsAndNamedWithItsCgroup() {
        Verdict verdict = verdict(
                behind("pool-1", JVM_PID, 100, queued(WORKER, 1000, 3000)),
                behind("hog", 9, 900, queued(WORKER, 3000, 4000)).with(Fields.CULPRIT_CGROUP, "/pods/batch"));

        assertThat(verdict.summaryText())
                .endsWith("hog (pid 9) had the CPU for at least 30.0% of that. Its cgroup is /pods/batch.");
        assertThat(verdict.solutionText()).startsWith("Move hog");
    }

    @Test
    void anIdleCpuDiffersFromAnUnknownCulprit() {
        PlainEvent wait = queued(WORKER, 1000, 3000);

        assertThat(verdict(wait).summaryText()).contains("No single process is known");
        assertThat(verdict(wait.with(Fields.CPU_IDLE_TIME, 1500 * MS)).summaryText())
                .contains("ran no task for at least 75.0%");
    }

    @Test
    void omittedStallsCountInTheTotalAndInTheBlame() {
        Verdict verdict = verdict(behind("hog", 9, 400, queued(WORKER, 1000, 1400)), omittedBehindOwn("pool-1"));

        assertThat(verdict.summaryText()).contains("for 4.0 s", "in 300 stalls", "own threads", "75.0%");
        assertThat(verdict.explanationText()).contains("a selection of 1 of 300 stalls");
    }

    @Test
    void aTotalOfSeveralCulpritsDoesNotBlameTheFirstOfThem() {
        Verdict verdict = verdict(
                behind("pool-1", JVM_PID, 400, queued(WORKER, 1000, 1400)),
                omittedBehindOwn("bpfjfr-poller").with(Fields.SEVERAL_CULPRITS, true));

        assertThat(verdict.summaryText()).contains("such as pool-1").doesNotContain("bpfjfr");
    }

    @Test
    void omittedWaitsOnAnIdleCpuAreNotOfUnknownCause() {
        assertThat(verdict(omitted(200, 4000).with(Fields.CPU_IDLE_TIME, 3000 * MS))
                        .summaryText())
                .contains("ran no task for at least 75.0%");
    }

    @Test
    void omittedWaitsOfHousekeepingGiveAnIdleJvmNoVerdict() {
        PlainEvent housekeeping = summary(RecordedThread.ofVm("vm", "VM Periodic Task Thread"), 10, 3000);

        assertThat(verdict(housekeeping, summary(WORKER, 20, 100), omitted(200, 3000))
                        .severity())
                .isEqualTo(Severity.OK);
        assertThat(verdict(housekeeping, summary(WORKER, 20, 3000), omitted(200, 3000))
                        .severity())
                .isEqualTo(Severity.WARNING);
    }

    @Test
    void aNearlyIdleJvmGetsNoVerdictButAStarvedOneDoes() {
        PlainEvent housekeeping = summary(RecordedThread.ofVm("vm", "VM Periodic Task Thread"), 10, 3000);

        assertThat(verdict(housekeeping, summary(WORKER, 20, 400)).severity()).isEqualTo(Severity.OK);
        assertThat(verdict(housekeeping, summary(WORKER, 20, 2000), queued(WORKER, 1000, 3000))
                        .severity())
                .isEqualTo(Severity.WARNING);
    }

    @Test
    void aStartingJvmGetsNoVerdictUnlessAnotherProcessHoldsItUp() {
        PlainEvent main = summary(WORKER, 6000, 3000);
        PlainEvent compiler = summary(COMPILER, 4000, 0);
        PlainEvent behindCompiler = behind("C2 CompilerThre", JVM_PID, 3000, queued(WORKER, 1000, 4000));

        assertThat(verdict(JUST_STARTED, main, compiler, behindCompiler).severity())
                .isEqualTo(Severity.OK);
        assertThat(verdict(main, compiler, behindCompiler).severity()).isEqualTo(Severity.WARNING);
        assertThat(verdict(JUST_STARTED, main, compiler, behind("hog", 9, 3000, queued(WORKER, 1000, 4000)))
                        .solutionText())
                .startsWith("Move hog");
    }
}
