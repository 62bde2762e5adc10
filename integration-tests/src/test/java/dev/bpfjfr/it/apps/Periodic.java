package dev.bpfjfr.it.apps;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Name;
import jdk.jfr.Period;

/** An event that keeps JFR's periodic thread busy, and shows that it is alive. */
@Name("test.Periodic")
@Period("10 ms")
final class Periodic extends Event {
    private static final Semaphore RUNS = new Semaphore(0);

    static {
        FlightRecorder.addPeriodicEvent(Periodic.class, () -> {
            new Periodic().commit();
            RUNS.release();
        });
    }

    static void awaitNext() throws InterruptedException {
        RUNS.drainPermits();
        if (!RUNS.tryAcquire(1, TimeUnit.MINUTES)) {
            throw new IllegalStateException("JFR runs no periodic events");
        }
    }
}
