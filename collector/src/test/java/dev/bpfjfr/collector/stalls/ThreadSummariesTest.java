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
        long phaseStart = now;
        long stolen;
        int tid = 7;

        void spend(Phase next, long length) {
            phase = next;
            phaseStart = now;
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
            totals.phaseStart = phaseStart;
            totals.stolenNanos = stolen;
            totals.runQueueNanos = in(Phase.QUEUED);
            totals.sleepNanos = in(Phase.ASLEEP) + in(Phase.IDLE);
            totals.idleNanos = in(Phase.IDLE);
            return true;
        }

        @Override
        public int tid() {
            return tid;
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
            if (step.then == Then.CHUNK_ENDS) {
                summaries.endAllPeriods(thread);
            } else if (step.then == Then.SECOND_ENDS) {
                summaries.endPeriodsOfBusyThreads(thread, count -> count < 1);
            }
        }
        summaries.threadEnded(thread, lifeNanos -> true);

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
            summaries.endAllPeriods(thread);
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

        summaries.endPeriodsOfBusyThreads(thread, count -> count < 1);
        assertThat(periods).isEmpty();

        summaries.endAllPeriods(thread);
        assertThat(periods).containsExactly(new Period(7, "worker", 1000, 1500, 0, 500, 500));
    }

    @Test
    void totalsThatStartAgainBeginANewSeries() {
        ThreadSummaries summaries = summaries();
        Simulated thread = new Simulated();
        thread.spend(Phase.QUEUED, 500);
        thread.spend(Phase.RUNNING, 0);
        summaries.endPeriodsOfBusyThreads(thread, count -> count < 1);

        thread.nanos.clear();
        thread.now = 9000;
        thread.trackedSince = 9000;
        thread.spend(Phase.QUEUED, 100);
        thread.spend(Phase.RUNNING, 0);
        summaries.endPeriodsOfBusyThreads(thread, count -> count < 1);

        assertThat(periods).last().isEqualTo(new Period(7, "worker", 9000, 9100, 100, 0, 0));
    }

    @Test
    void aThreadThatCannotBeReadForLongDoesNotStartAgainFromItsBirth() {
        ThreadSummaries summaries = summaries();
        Simulated thread = new Simulated();
        thread.spend(Phase.RUNNING, 500);
        summaries.endAllPeriods(thread);
        for (int second = 0; second < 60; second++) {
            thread.spend(Phase.UNKNOWN, 1_000_000_000);
            summaries.endPeriodsOfBusyThreads(thread, count -> count < 1);
        }
        thread.spend(Phase.RUNNING, 500);
        summaries.endAllPeriods(thread);

        assertThat(periods).extracting(Period::start).containsExactly(1000L, 1500L);
    }

    @Test
    void aCorrectionThatDoesNotFitInOnePeriodGoesIntoTheNext() {
        ThreadSummaries summaries = summaries();
        Simulated thread = new Simulated();
        for (long length : new long[] {1000, 100, 1000}) {
            thread.spend(Phase.RUNNING, length);
            summaries.endAllPeriods(thread);
            thread.stolen = 300;
        }

        assertThat(periods).extracting(Period::runQueueNanos).containsExactly(0L, 100L, 200L);
    }

    @Test
    void busyThreadsTakeTurns() {
        List<Simulated> threads = List.of(new Simulated(), new Simulated(), new Simulated());
        ThreadStates all = new ThreadStates() {
            @Override
            public Reader find(int tid) {
                return threads.get(tid - 1);
            }

            @Override
            public void forEach(Consumer<Reader> action) {
                threads.forEach(action);
            }
        };
        ThreadSummaries summaries = summaries();
        for (int second = 0; second < 3; second++) {
            for (int i = 0; i < threads.size(); i++) {
                threads.get(i).tid = i + 1;
                threads.get(i).spend(Phase.RUNNING, 100);
            }
            summaries.endPeriodsOfBusyThreads(all, count -> count < 2);
        }

        assertThat(periods).extracting(Period::tid).containsExactly(1, 2, 3, 1, 2, 1);
    }

    @Test
    void aThreadInAnUnknownStateGetsNoPeriod() {
        ThreadSummaries summaries = summaries();
        Simulated thread = new Simulated();
        thread.spend(Phase.UNKNOWN, 500);

        summaries.endAllPeriods(thread);
        summaries.threadEnded(thread, lifeNanos -> true);

        assertThat(periods).isEmpty();
    }
}
