package dev.bpfjfr.collector.programs;

import dev.bpfjfr.collector.core.CpuBudget;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.Search;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One kind of search, which the poller requests and the {@link SearchThread} carries out. */
final class SearchJob<T> {
    interface Starter<T> {
        Search start(Search.Sink<T> sink) throws BpfException;
    }

    /**
     * Each kind has its own, so that a million descriptors do not hold up the cgroups. A search starts only with the
     * reserve in hand, so that few have to pause halfway.
     */
    private final CpuBudget budget = new CpuBudget(0.001, Duration.ofMillis(500), Duration.ofMillis(250));

    private final AtomicReference<@Nullable Starter<T>> requested = new AtomicReference<>();
    private volatile boolean running;
    private volatile Findings<T> latest = new Findings<>();

    // Only the search thread uses these.
    private @Nullable Search search;
    private Findings<T> collecting = latest;

    /** Replaces a request that has not been started. */
    void request(Starter<T> starter) {
        requested.set(starter);
    }

    /** Of the last search that ended. */
    Findings<T> latest() {
        return latest;
    }

    boolean hasWork() {
        return requested.get() != null || running;
    }

    /** Whether it has work, and the budget for it. */
    boolean isRunnable() {
        // In the opposite order of start(), so that the poller never sees a gap between the two.
        boolean waiting = requested.get() != null;
        return running ? !budget.isSpent() : waiting && !budget.isLow();
    }

    /** Takes one step, and tells whether there are new findings. */
    boolean advance() {
        CpuBudget.Meter meter = budget.newMeter();
        try {
            if (search == null) {
                start();
            } else if (!search.step()) {
                collecting.complete = search.isComplete();
                end();
            }
        } catch (BpfException e) {
            // Out of descriptors, say. The findings are incomplete, and the next request tries again.
            end();
        } finally {
            meter.charge();
        }
        return !running;
    }

    private void start() throws BpfException {
        running = true;
        Starter<T> starter = requested.getAndSet(null);
        collecting = new Findings<>();
        if (starter == null) {
            running = false;
        } else {
            search = starter.start(collecting);
        }
    }

    /** Ends the search, if there is one, with what it has found. */
    void end() {
        Search ended = search;
        search = null;
        latest = collecting;
        running = false;
        if (ended != null) {
            ended.close();
        }
    }
}
