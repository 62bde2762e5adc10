package dev.bpfjfr.agent.jvm.threads;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** The test's own thread stands in for a virtual one. */
class TimedThreadsTest {
    private final TimedThreads threads = new TimedThreads(new ThreadStateSources(false), Thread::getId);
    private final Thread thread = Thread.currentThread();

    @Test
    void aSpanThatIsKeptForReuseLetsGoOfItsThread() {
        VirtualThreadState state = threads.virtual(thread);
        Span span = state.open(null);
        state.close(span);
        assertThat(span.thread).isSameAs(thread);

        TimedThreads.remove(thread, state);

        assertThat(span.thread).isNull();
    }

    @Test
    void aThreadThatStaysParkedIsForgotten() {
        VirtualThreadState state = threads.virtual(thread);
        state.wait = VirtualWait.PARK;

        threads.sweepVirtual(TimeUnit.MINUTES.toNanos(1));
        assertThat(threads.findVirtual(thread)).isSameAs(state);
        threads.sweepVirtual(TimeUnit.MINUTES.toNanos(3));
        assertThat(threads.findVirtual(thread)).isNull();
    }

    @Test
    void anOuterSpanCanCloseFirst() {
        VirtualThreadState state = threads.virtual(thread);
        Span outer = state.open(null);
        Span inner = state.open(null);

        state.close(outer);

        assertThat(state.innermost()).isSameAs(inner);
        assertThat(state.find(outer)).isNull();
    }
}
