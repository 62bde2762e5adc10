package dev.bpfjfr.analysis.rules;

import static dev.bpfjfr.analysis.event.PlainEvent.MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.analysis.model.Models;
import dev.bpfjfr.analysis.model.PauseKind;
import dev.bpfjfr.protocol.catalog.AgentEvents;
import dev.bpfjfr.protocol.catalog.ContainerEvents;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Verdicts on recordings that were made without BPF. */
class SampledVerdictsTest {
    private static final RecordedThread VM = RecordedThread.ofVm("vm", "VM Thread");
    private static final RecordedThread GC = RecordedThread.ofVm("gc", "GC Thread#0");

    private static Verdict verdict(Rule rule, PlainEvent... events) {
        return rule.verdict(Models.analysis(Models.sampled(events)), Limit.Values.DEFAULT);
    }

    private static PlainEvent summary(RecordedThread thread, long onCpuMillis, long queuedMillis) {
        return PlainEvent.of(KernelEvents.THREAD_SUMMARY.name(), thread, 0, 10_000)
                .with(KernelEvents.ON_CPU_TIME, onCpuMillis * MS)
                .with(KernelEvents.RUN_QUEUE_TIME, queuedMillis * MS);
    }

    private static PlainEvent pressure(boolean hostWide) {
        return PlainEvent.of(ContainerEvents.PRESSURE.name(), null, 0, 10_000)
                .with(ContainerEvents.CGROUP, "/jvm")
                .with(ContainerEvents.MEMORY_TIME, 3000 * MS)
                .with(ContainerEvents.IO_TIME, 3000 * MS)
                .with(ContainerEvents.HOST_WIDE, hostWide);
    }

    @Test
    void onlyExactFiguresGiveAnOk() {
        PlainEvent shortWait = PlainEvent.of(StallCause.BLOCKED, Models.WORKER, 100, 111);

        assertThat(Rules.judge(Models.analysis(Models.sampled(shortWait, summary(Models.WORKER, 5000, 10)))))
                .filteredOn(finding -> Set.of(Topic.STALLS, Topic.WAITS, Topic.REQUESTS)
                                .contains(finding.rule().topic())
                        && finding.verdict().severity() == Severity.OK)
                .map(finding -> finding.rule().id().substring(Rule.PREFIX.length()))
                .containsExactlyInAnyOrder(
                        "CpuStarvation", "CpuThrottling", "TcpRetransmits", "ListenOverflow", "ContendedLock");
    }

    @Test
    void countersThatWereNotReadGiveNoOk() {
        assertThat(verdict(new CpuThrottlingRule(), Models.status(FeatureNames.CGROUP_COUNTERS, false, 0))
                        .severity())
                .isEqualTo(Severity.NA);
        assertThat(verdict(new TcpRetransmitRule(), Models.status(FeatureNames.SAMPLING, false, 50))
                        .severity())
                .isEqualTo(Severity.NA);
    }

    @Test
    void aShortAttachGivesNoOkForTheRest() {
        Verdict verdict = verdict(
                new StoppedRule(),
                Models.status(FeatureNames.SAMPLING, false, 5000).with(AgentEvents.REASON, FeatureNames.TAKEN_OVER),
                Models.status(FeatureNames.STALLS, true, 5000));

        assertThat(verdict.severity()).isEqualTo(Severity.NA);
    }

    @ParameterizedTest
    @CsvSource({"sun.nio.ch.ServerSocketChannelImpl.accept:386, OK", "com.acme.Ledger.read:54, WARNING"})
    void acceptorsThatTakeTurnsAreNoContention(String frame, Severity severity) {
        PlainEvent park = PlainEvent.of(JvmWait.PARK.type(), Models.WORKER, 0, 9000)
                .with("parkedClass", "java.util.concurrent.locks.ReentrantLock$NonfairSync")
                .with("stackTrace", frame + "\ncom.acme.Server.run:1");

        assertThat(verdict(new ContendedLockRule(), park).severity()).isEqualTo(severity);
    }

    @Test
    void queueingIsStarvationUnlessTheQuotaAccountsForIt() {
        PlainEvent queued = summary(Models.WORKER, 2000, 8000);
        PlainEvent throttled = PlainEvent.of(ContainerEvents.THROTTLE.name(), null, 0, 10_000)
                .with(ContainerEvents.THROTTLED_TIME, 8000 * MS);

        assertThat(verdict(new CpuStarvationRule(), queued).severity()).isEqualTo(Severity.WARNING);
        assertThat(verdict(new CpuStarvationRule(), queued).summaryText())
                .contains("Who had the CPU is unknown", "attach");
        assertThat(verdict(new CpuStarvationRule(), queued, throttled).severity())
                .isEqualTo(Severity.OK);
        assertThat(verdict(new CpuThrottlingRule(), queued, throttled).severity())
                .isEqualTo(Severity.WARNING);
    }

    @Test
    void theHostsPressureIsNotTheJvms() {
        for (Rule rule : List.of(new MemoryReclaimRule(), new SlowDiskRule())) {
            assertThat(verdict(rule, pressure(false)).severity()).isEqualTo(Severity.WARNING);
            assertThat(verdict(rule, pressure(true)).severity()).isEqualTo(Severity.NA);
        }
    }

    @ParameterizedTest
    @CsvSource({"false, WARNING", "true, INFO"})
    void whatMayBeAnotherProcesssIsNoWarning(boolean shared, Severity severity) {
        PlainEvent network = PlainEvent.of(ContainerEvents.NETWORK.name(), null, 0, 1000)
                .with(ContainerEvents.RETRANSMITS, 500L)
                .with(ContainerEvents.LISTEN_OVERFLOWS, 500L)
                .with(ContainerEvents.SHARED, shared);

        assertThat(verdict(new TcpRetransmitRule(), network).severity()).isEqualTo(severity);
        assertThat(verdict(new ListenOverflowRule(), network).severity()).isEqualTo(severity);
    }

    @ParameterizedTest
    @CsvSource({
        "100, 400, 0, queued for a CPU",
        "100, 0, 0, blocked in the kernel",
        "100, 0, 1, blocked in the kernel",
        "100, 0, 90, in page faults",
        "500, 0, 9,"
    })
    void aPauseIsJudgedByTheTotalsOfItsThreads(long onCpu, long queued, long faults, String cause) {
        Verdict verdict = verdict(
                new StretchedPauseRule(),
                PlainEvent.of(PauseKind.GC.type(), VM, 1000, 1500),
                summary(VM, 0, 0).with(KernelEvents.MAJOR_FAULTS, 0L),
                summary(GC, onCpu, queued).with(KernelEvents.MAJOR_FAULTS, faults));

        if (cause == null) {
            assertThat(verdict.severity()).isEqualTo(Severity.NA);
        } else {
            assertThat(verdict.explanationText()).contains("400.0 ms of 500.0 ms", cause, "are estimates");
        }
    }
}
