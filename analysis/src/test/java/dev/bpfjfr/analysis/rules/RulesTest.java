package dev.bpfjfr.analysis.rules;

import static dev.bpfjfr.analysis.model.Models.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.Models;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.OmittedEvent;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest {
    private static Verdict verdict(Rule rule, PlainEvent... events) {
        return rule.verdict(Models.analysis(Models.withAgent(events)), Limit.Values.DEFAULT);
    }

    private static PlainEvent throttled(String cgroup, long start, long end) {
        return PlainEvent.of(StallCause.THROTTLE, WORKER, start, end).with(Fields.CGROUP, cgroup);
    }

    @Test
    void noRuleJudgesARecordingWithoutTheAgent() {
        assertThat(Rules.judge(Models.analysis(Models.withoutAgent(PlainEvent.of("app.Request", WORKER, 0, 9000)))))
                .hasSameSizeAs(Rules.ALL)
                .allMatch(finding -> finding.verdict().severity() == Severity.NA);
    }

    @Test
    void aQuietRecordingHasNoFinding() {
        assertThat(Rules.judge(Models.analysis(Models.withAgent())).stream()
                        .map(finding -> finding.verdict().severity()))
                .containsOnly(Severity.OK, Severity.NA);
    }

    @Test
    void aTypeThatTheSettingsDisabledIsNotCalledFine() {
        PlainEvent setting = PlainEvent.of("jdk.ActiveSetting", null, 0, 0)
                .with("settingFor", StallCause.THROTTLE.type())
                .with("name", "enabled")
                .with("value", "false");

        assertThat(verdict(new CpuThrottlingRule(), setting).severity()).isEqualTo(Severity.NA);
        assertThat(verdict(new PageFaultRule(), setting).severity()).isEqualTo(Severity.OK);
    }

    /** The limits are 500 ms for one stall and 100 ms a second, and the recording lasts 10 s. */
    @ParameterizedTest
    @CsvSource({
        "1, 99, OK",
        "1, 101, INFO",
        "1, 499, INFO",
        "1, 501, WARNING",
        "19, 10, OK",
        "21, 10, INFO",
        "101, 10, WARNING"
    })
    void oneLongStallCountsAndSoDoManyShortOnes(int count, long millis, Severity severity) {
        PlainEvent[] stalls = LongStream.range(0, count)
                .mapToObj(i -> throttled("/pod", 50 * i, 50 * i + millis))
                .toArray(PlainEvent[]::new);

        assertThat(verdict(new CpuThrottlingRule(), stalls).severity()).isEqualTo(severity);
    }

    @Test
    void theSubjectThatCostTheMostIsBlamedWithItsShare() {
        Verdict verdict = verdict(
                new CpuThrottlingRule(),
                throttled("/a", 0, 400),
                throttled("/b", 1000, 1300),
                throttled("/b", 2000, 2300));

        assertThat(verdict.summaryText())
                .isEqualTo(
                        "Threads were throttled for 1.0 s (100.0 ms each second) in 3 stalls. 60.0% of that was by the quota of cgroup /b.");
    }

    @ParameterizedTest
    @CsvSource({"io_schedule, WARNING", "sock_read_iter, OK", "pipe_read, OK"})
    void onlyAWaitForStorageIsTheDisksFault(String frame, Severity severity) {
        PlainEvent read = PlainEvent.of(StallCause.BLOCKED, WORKER, 0, 2000)
                .with(Fields.SYSCALL, "read")
                .with(Fields.TARGET, "/data")
                .with(CommonFields.KERNEL_STACK, "schedule\n" + frame);

        assertThat(verdict(new SlowDiskRule(), read).severity()).isEqualTo(severity);
    }

    @Test
    void aStopCountsOnceHoweverManyThreadsItHeldAndInEitherFormat() {
        Verdict verdict = verdict(
                new StoppedRule(),
                PlainEvent.of(StallCause.STOPPED, WORKER, 1000, 3000).with(Fields.STOP_KIND, "signal"),
                PlainEvent.of(StallCause.STOPPED, Models.OTHER, 1001, 3000).with(Fields.STOP_KIND, "signal"),
                PlainEvent.of(StallCause.BLOCKED, WORKER, 5000, 5500)
                        .with(CommonFields.KERNEL_STACK, "schedule\ndo_signal_stop\nget_signal"));

        assertThat(verdict.severity()).isEqualTo(Severity.WARNING);
        assertThat(verdict.summaryText()).isEqualTo("The process was stopped for 2.5 s, in 2 stops.");
    }

    @ParameterizedTest
    @CsvSource({"1000, NA", "3000, OK"})
    void aPauseIsNotCalledFineIfStallsAroundItWereOmitted(long periodStart, Severity severity) {
        Verdict verdict = verdict(
                new StretchedPauseRule(),
                PlainEvent.of("jdk.GCPhasePause", null, 1200, 1500),
                PlainEvent.of(OmittedEvent.LAYOUT.name(), null, periodStart, periodStart + 1000)
                        .with(OmittedEvent.TYPE, StallCause.RUN_QUEUE.type())
                        .with(OmittedEvent.COUNT, 50L));

        assertThat(verdict.severity()).isEqualTo(severity);
    }

    @Provide
    Arbitrary<List<PlainEvent>> stalls() {
        Arbitrary<RecordedThread> threads =
                Arbitraries.of(WORKER, RecordedThread.ofVm("vm", "VM Thread"), RecordedThread.ofKernel(9, null));
        return Combinators.combine(
                        Arbitraries.of(StallCause.class),
                        threads,
                        Arbitraries.longs().between(0, 5000),
                        Arbitraries.longs().between(0, 3000),
                        Arbitraries.strings().ofMaxLength(8).injectNull(0.3))
                .as((cause, thread, start, length, subject) -> PlainEvent.of(cause, thread, start, start + length)
                        .with(cause.subject(), subject)
                        .with(Fields.SYSCALL, "fsync"))
                .list()
                .ofMaxSize(8);
    }

    @Property(tries = 300)
    void everyVerdictIsOneLineOfVisibleTextWithAScoreInRange(@ForAll("stalls") List<PlainEvent> stalls) {
        List<PlainEvent> events = new ArrayList<>(stalls);
        events.add(PlainEvent.of("jdk.GCPhasePause", null, 1000, 3000));

        for (Rules.Finding finding : Rules.judge(Models.analysis(Models.withAgent(events)))) {
            Verdict verdict = finding.verdict();
            assertThat(verdict.summaryText() + verdict.explanationText() + verdict.solutionText())
                    .doesNotContainPattern("[\\p{Cc}\\p{Cf}]");
            assertThat(verdict.score()).isBetween(-1.0, 100.0);
            assertThat(verdict.score() >= 75).isEqualTo(verdict.severity() == Severity.WARNING);
        }
    }
}
