package dev.bpfjfr.collector.stalls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.collector.stalls.ThreadSummaries.Period;
import dev.bpfjfr.protocol.threads.Phase;
import dev.bpfjfr.protocol.threads.ThreadStates;
import dev.bpfjfr.protocol.threads.ThreadTotals;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class ThreadSummariesTest {
    /** One thread, whose true totals the test moves on. */
    private static final class Simulated implements ThreadStates, ThreadStates.Reader {
        final Map<Phase, Long> nanos = new EnumMap<>(Phase.class);
        long trackedSince = 1000;
        long now = trackedSince;
        Phase phase = Phase.RUNNING;

        void spend(Phase next, long length) {
            phase = next;
            nanos.merge(next, length, Long::sum);
            now += length;
        }

        long in(Phase wanted) {
            return nanos.getOrDefault(wanted, 0L);
        }

        @Override
        public boolean read(ThreadTotals totals) {
            totals.phase = phase;
            totals.trackedSince = trackedSince;
            totals.time = now;
            totals.runQueueNanos = in(Phase.QUEUED);
            totals.sleepNanos = in(Phase.ASLEEP) + in(Phase.IDLE);
            totals.idleNanos = in(Phase.IDLE);
            return true;
        }

        @Override
        public int tid() {
            return 7;
        }

        @Override
        public String name() {
            return "worker";
        }

        @Override
        public Reader find(int tid) {
            return tid == tid() ? this : null;
        }

        @Override
        public void forEach(Consumer<Reader> action) {
            action.accept(this);
        }
    }

    enum Then {
        NOTHING,
        SECOND_ENDS,
        CHUNK_ENDS
    }

    record Step(Phase phase, long nanos, Then then) {}

    private final List<Period> periods = new ArrayList<>();

    private ThreadSummaries summaries() {
        periods.clear();
        return new ThreadSummaries(periods::add);
    }

    @Provide
    Arbitrary<List<Step>> lives() {
        return Combinators.combine(
                        Arbitraries.of(Phase.RUNNING, Phase.QUEUED, Phase.ASLEEP, Phase.IDLE),
                        Arbitraries.longs().between(0, 3_000_000_000L),
                        Arbitraries.of(Then.class))
                .as(Step::new)
                .list()
                .ofMaxSize(30);
    }

    private long total(ToLongFunction<Period> part) {
        return periods.stream().mapToLong(part).sum();
    }

    @Property
    void thePeriodsCoverAThreadsLifeOnceAndKeepItsTotals(@ForAll("lives") List<Step> life) {
        ThreadSummaries summaries = summaries();
        Simulated thread = new Simulated();
        for (Step step : life) {
            thread.spend(step.phase, step.nanos);
            if (step.then != Then.NOTHING) {
                summaries.endPeriods(thread, thread.now, step.then == Then.CHUNK_ENDS);
            }
        }
        summaries.threadEnded(thread);

        long covered = thread.trackedSince;
        for (Period period : periods) {
            assertThat(period.start()).isEqualTo(covered).isLessThan(period.end());
            covered = period.end();
        }
        assertThat(covered).isEqualTo(thread.now);
        assertThat(total(Period::onCpuNanos)).isEqualTo(thread.in(Phase.RUNNING));
        assertThat(total(Period::runQueueNanos)).isEqualTo(thread.in(Phase.QUEUED));
        assertThat(total(Period::idleNanos)).isEqualTo(thread.in(Phase.IDLE));
        assertThat(total(Period::sleepNanos)).isEqualTo(thread.in(Phase.ASLEEP) + thread.in(Phase.IDLE));
    }

    @Property
    void totalsThatJumpGiveNoNegativePart(@ForAll("lives") List<Step> life, @ForAll Random random) {
        ThreadSummaries summaries = summaries();
        Simulated thread = new Simulated();
        for (Step step : life) {
            thread.spend(step.phase, step.nanos);
            thread.nanos.merge(step.phase, random.nextLong(-5000, 5000), Long::sum);
            summaries.endPeriods(thread, thread.now, true);
        }

        assertThat(periods).allSatisfy(period -> {
            assertThat(period.onCpuNanos()).isNotNegative();
            assertThat(period.runQueueNanos()).isNotNegative();
            assertThat(period.idleNanos()).isBetween(0L, period.sleepNanos());
        });
    }

    @Test
    void aSleepingThreadGetsAPeriodOnlyWhenTheChunkEnds() {
        ThreadSummaries summaries = summaries();
        Simulated thread = new Simulated();
        thread.spend(Phase.IDLE, 500);

        summaries.endPeriods(thread, thread.now, false);
        assertThat(periods).isEmpty();

        summaries.endPeriods(thread, thread.now, true);
        assertThat(periods).containsExactly(new Period(7, "worker", 1000, 1500, 0, 500, 500));
    }

    @Test
    void totalsThatStartAgainBeginANewSeries() {
        ThreadSummaries summaries = summaries();
        Simulated thread = new Simulated();
        thread.spend(Phase.QUEUED, 500);
        summaries.endPeriods(thread, thread.now, false);

        thread.nanos.clear();
        thread.now = 9000;
        thread.trackedSince = 9000;
        thread.spend(Phase.QUEUED, 100);
        summaries.endPeriods(thread, thread.now, false);

        assertThat(periods).last().isEqualTo(new Period(7, "worker", 9000, 9100, 100, 0, 0));
    }

    @Test
    void aThreadInAnUnknownStateGetsNoPeriod() {
        ThreadSummaries summaries = summaries();
        Simulated thread = new Simulated();
        thread.spend(Phase.UNKNOWN, 500);

        summaries.endPeriods(thread, thread.now, true);
        summaries.threadEnded(thread);

        assertThat(periods).isEmpty();
    }
}
