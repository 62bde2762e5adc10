package dev.bpfjfr.agent.jvm.stacks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SamplerPoolTest {
    private final List<String> running = new ArrayList<>();
    private boolean atLimit;
    private int tries;
    private long now;
    private final SamplerPool pool = new SamplerPool(this::start, () -> now);

    private void start(String name) {
        tries++;
        if (atLimit) {
            throw new OutOfMemoryError("unable to create native thread");
        }
        running.add(name);
    }

    @Test
    void itGrowsAgainOnceALimitOnThreadsIsLifted() {
        pool.startIfNone();
        atLimit = true;
        pool.startSuccessorIfNone();
        pool.startSuccessorIfNone();
        assertThat(tries).isEqualTo(2);

        atLimit = false;
        now += SamplerPool.RETRY_NANOS;
        pool.startSuccessorIfNone();

        assertThat(running).containsExactly("bpfjfr-stacks-1", "bpfjfr-stacks-2");
    }

    @Test
    void theFirstThreadIsTriedAgainToo() {
        atLimit = true;
        pool.startIfNone();
        atLimit = false;
        now += SamplerPool.RETRY_NANOS;
        pool.startIfNone();
        pool.startIfNone();

        assertThat(running).containsExactly("bpfjfr-stacks-1");
    }

    @Test
    void itGrowsOnlyWhileItsThreadsAreBusy() {
        pool.startIfNone();
        pool.startSuccessorIfNone();
        pool.startSuccessorIfNone();
        assertThat(running).hasSize(2);

        for (int i = 0; i < 20; i++) {
            pool.setBusy(true);
            pool.startSuccessorIfNone();
        }
        assertThat(running).hasSize(SamplerPool.MAX_THREADS);
    }
}
