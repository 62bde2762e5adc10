package dev.bpfjfr.it.apps;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;

/** So many threads in timed calls at once that only some can be sampled. Usage: {@code Crowd THREADS}. */
public final class Crowd {
    private Crowd() {}

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[0]);
        CountDownLatch waiting = new CountDownLatch(count);
        CountDownLatch end = new CountDownLatch(1);
        List<FutureTask<?>> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(Planted.start(
                    "waiter",
                    () -> Request.handle("crowd", "", () -> {
                        waiting.countDown();
                        end.await();
                    })));
        }
        waiting.await();
        Script.pause();
        end.countDown();
        for (FutureTask<?> thread : threads) {
            thread.get();
        }
    }
}
