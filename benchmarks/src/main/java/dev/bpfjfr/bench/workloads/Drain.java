package dev.bpfjfr.bench.workloads;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import jdk.jfr.Event;
import jdk.jfr.StackTrace;

/** Reports the CPU time and allocation per event of the agent's poller, or with "hand" of a hand-written event. */
public final class Drain {
    private static final int EVENTS = 1_500_000;
    private static final int BURST = 100;
    private static final int WARM_UP_ROUNDS = 3;
    private static final com.sun.management.ThreadMXBean THREADS =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** The fields that the agent gives {@code burst.bpf.c}'s record. */
    @StackTrace(false)
    @SuppressWarnings("UnusedVariable")
    private static final class Handwritten extends Event {
        long start = System.nanoTime();
        long length = 1000;
        long tid = 12_345;
        long index;
        long a = 1;
        long b = 20;
        long c = 300;
        long d = 4000;
        long e = 50_000;
        int osThreadId = 12_345;
        String osThreadName = "java";
        int processId = 12_344;
    }

    private Drain() {}

    public static void main(String[] arguments) throws Exception {
        boolean byHand = arguments[0].equals("hand");
        long thread = (byHand ? Thread.currentThread() : poller()).getId();
        for (int i = 0; i < WARM_UP_ROUNDS; i++) {
            round(byHand, thread);
        }
        Cue.measured(() -> {
            long cpu = THREADS.getThreadCpuTime(thread);
            long bytes = THREADS.getThreadAllocatedBytes(thread);
            round(byHand, thread);
            return (double) (THREADS.getThreadCpuTime(thread) - cpu) / EVENTS + " "
                    + (double) (THREADS.getThreadAllocatedBytes(thread) - bytes) / EVENTS;
        });
    }

    private static Thread poller() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("bpfjfr-poller"))
                .findFirst()
                .orElseThrow();
    }

    private static void round(boolean byHand, long thread) throws IOException, InterruptedException {
        if (byHand) {
            Handwritten event = new Handwritten();
            for (int i = 0; i < EVENTS; i++) {
                event.index = i % BURST;
                event.begin();
                event.commit();
            }
            return;
        }
        // The ring buffer holds a whole round, so nothing is dropped. It is empty once the poller is idle.
        Seeks.seek(0, EVENTS / BURST);
        long before;
        do {
            before = THREADS.getThreadCpuTime(thread);
            Thread.sleep(250);
        } while (THREADS.getThreadCpuTime(thread) - before > 5_000_000);
    }
}
