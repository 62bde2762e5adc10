package dev.bpfjfr.collector.programs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.linux.bpf.Search;
import dev.bpfjfr.linux.process.CurrentThread;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class SearchThreadTest {
    private record Steps(BooleanSupplier steps) implements Search {
        @Override
        public boolean step() {
            return steps.getAsBoolean();
        }

        @Override
        public boolean isComplete() {
            return true;
        }

        @Override
        public void close() {}
    }

    private final Program program = new Program(1, "tag");
    private final SearchJob<String> job = new SearchJob<>();
    private final SearchJob<String> other = new SearchJob<>();
    private final Semaphore wakeUps = new Semaphore(0);
    private final SearchThread thread = new SearchThread(List.of(job, other), wakeUps::release);

    @BeforeEach
    void start() throws Exception {
        thread.start();
    }

    @AfterEach
    void stop() {
        thread.close();
    }

    @Test
    void aSearchThatIsStuckOnALockIsNotWaitedForAndReportsLater() throws Exception {
        Semaphore lock = new Semaphore(0);
        job.request(sink -> new Steps(() -> {
            sink.found(program.id, "eth0");
            lock.acquireUninterruptibly();
            return false;
        }));
        thread.wake();
        while (!lock.hasQueuedThreads()) {
            Thread.sleep(1);
        }

        thread.await();
        assertThat(thread.takeNews()).isFalse();
        assertThat(job.latest().of(program)).isEmpty();
        assertThat(job.latest().covers(program)).isFalse();

        lock.release();
        wakeUps.acquire();
        assertThat(thread.takeNews()).isTrue();
        assertThat(job.latest().of(program)).containsExactly("eth0");
        assertThat(job.latest().covers(program)).isTrue();
    }

    @Test
    void anEndlessSearchKeepsToItsBudgetAndHoldsUpNoOther() throws Exception {
        long start = System.nanoTime();
        AtomicLong used = new AtomicLong();
        job.request(sink -> new Steps(() -> {
            long from = CurrentThread.cpuTime();
            while (CurrentThread.cpuTime() - from < TimeUnit.MILLISECONDS.toNanos(10)) {
                Thread.onSpinWait();
            }
            used.addAndGet(CurrentThread.cpuTime() - from);
            return true;
        }));
        thread.wake();
        while (job.isRunnable()) {
            thread.await();
        }

        other.request(sink -> new Steps(() -> false));
        thread.wake();
        wakeUps.acquire();

        assertThat(other.latest().covers(program)).isTrue();
        assertThat(job.hasWork()).isTrue();
        // The burst, the share, and the step that overdraws them.
        assertThat(used.get()).isLessThan(TimeUnit.MILLISECONDS.toNanos(550) + (System.nanoTime() - start) / 1000);
    }
}
