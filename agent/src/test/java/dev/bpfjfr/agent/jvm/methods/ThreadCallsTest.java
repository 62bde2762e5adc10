package dev.bpfjfr.agent.jvm.methods;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.agent.jvm.methods.ThreadCalls.Frame;
import dev.bpfjfr.agent.jvm.threads.OwnTotals;
import dev.bpfjfr.agent.jvm.threads.ThreadStateSources;
import dev.bpfjfr.linux.process.CurrentThread;
import dev.bpfjfr.protocol.threads.Phase;
import dev.bpfjfr.protocol.threads.ThreadStates;
import dev.bpfjfr.protocol.threads.ThreadTotals;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A call's times come from two readings, which must be of one source even if {@code attach} comes or goes between them. */
class ThreadCallsTest {
    /** Follows whichever thread asks. */
    private static final class Source implements ThreadStates, ThreadStates.Reader {
        private final long sleepNanos;
        long trackedSince = 1;
        Phase phase = Phase.RUNNING;
        int searches;

        Source(long sleepNanos) {
            this.sleepNanos = sleepNanos;
        }

        @Override
        public Reader find(int tid) {
            searches++;
            return this;
        }

        @Override
        public void forEach(Consumer<Reader> action) {
            action.accept(this);
        }

        @Override
        public boolean read(ThreadTotals totals) {
            totals.phase = phase;
            totals.trackedSince = trackedSince;
            totals.time = sleepNanos;
            totals.sleepNanos = sleepNanos;
            return true;
        }

        @Override
        public int tid() {
            return CurrentThread.id();
        }

        @Override
        public String name() {
            return CurrentThread.name();
        }
    }

    private final Source unprivileged = new Source(10);
    private final Source collector = new Source(20);
    private final ThreadStateSources sources = new ThreadStateSources(true);
    private final ThreadCalls calls = new ThreadCalls(sources);

    ThreadCallsTest() {
        sources.standBy(unprivileged, () -> {});
    }

    private Frame enter() {
        calls.totals.findReaderIfDue();
        Frame call = calls.push();
        calls.totals.readStart(call);
        return call;
    }

    private boolean hasTimes(Frame call) {
        calls.pop(call);
        return call.isComparableTo(calls.readEnd());
    }

    @Test
    void aCollectorTakesOverAndHandsBack() {
        assertThat(enter().sleepNanos).isEqualTo(10);
        sources.takeOver(collector);
        assertThat(enter().sleepNanos).isEqualTo(20);
        sources.handBack();
        assertThat(enter().sleepNanos).isEqualTo(10);
    }

    @Test
    void aCallThatSpansAChangeOfSourceHasNoTimes() {
        Frame outer = enter();
        sources.takeOver(collector);
        Frame inner = enter();
        assertThat(hasTimes(inner)).isTrue();
        assertThat(hasTimes(outer)).isFalse();

        Frame last = enter();
        sources.handBack();
        assertThat(hasTimes(last)).isFalse();
    }

    @Test
    void aCallWhoseTotalsStartedAgainHasNoTimes() {
        Frame call = enter();
        unprivileged.trackedSince++;

        assertThat(hasTimes(call)).isFalse();
    }

    @Test
    void aSourceThatHasYetToSeeTheThreadGivesNoTimes() {
        Frame call = enter();
        unprivileged.phase = Phase.UNKNOWN;

        assertThat(hasTimes(call)).isFalse();
    }

    @Test
    void afterAMissedSwitchWhatTheThreadHasRunSinceIsNoSleep() {
        Source late = new Source(TimeUnit.HOURS.toNanos(2));
        sources.takeOver(late);
        Frame call = enter();
        late.phase = Phase.ASLEEP;

        long ranBefore = CurrentThread.cpuTime();
        OwnTotals.Reading end = calls.readEnd();
        long ranAfter = CurrentThread.cpuTime();

        assertThat(call.isComparableTo(end)).isTrue();
        assertThat(late.sleepNanos - end.sleepNanos).isBetween(ranBefore, ranAfter);
    }

    @Test
    void theThreadIsLookedUpOnce() {
        assertThat(hasTimes(enter())).isTrue();
        assertThat(hasTimes(enter())).isTrue();

        assertThat(unprivileged.searches).isOne();
    }
}
