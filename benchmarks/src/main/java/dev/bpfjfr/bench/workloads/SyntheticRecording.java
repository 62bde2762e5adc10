package dev.bpfjfr.bench.workloads;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import jdk.jfr.Configuration;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/**
 * Writes a recording that has only events which the analysis must process: half are stalls, a quarter requests and a
 * quarter thread summaries.
 */
public final class SyntheticRecording {
    @StackTrace(false)
    abstract static class StallEvent extends Event {
        int osThreadId = 7;
        String osThreadName = "worker";
        int processId = 1;
        String javaStack = "";
        String kernelStack = "";

        @Nullable
        String virtualThread;

        boolean inProgress;

        @Timespan
        long earlierTime;
    }

    @Name("kernel.RunQueueWait")
    static final class RunQueueWait extends StallEvent {
        String culpritName = "hog";
        int culpritPid = 2;
        int culpritHostPid = 2;
        int cpu;

        @Timespan
        long culpritTime = 10;
    }

    @Name("kernel.Blocked")
    static final class Blocked extends StallEvent {
        String syscall = "fsync";
        String target = "/data/journal";
        int sleepCount = 1;
        boolean idle;

        @Timespan
        long sleepTime;
    }

    @Name("kernel.ThreadSummary")
    @StackTrace(false)
    static final class ThreadSummary extends Event {
        @Timespan
        long onCpuTime = 1000;

        @Timespan
        long runQueueTime = 100;

        @Timespan
        long blockedTime;

        @Timespan
        long idleTime;
    }

    @Name("bpf.Feature")
    @StackTrace(false)
    static final class Feature extends Event {
        String feature = "stalls";
        boolean active = true;
    }

    @Name("bench.Request")
    @StackTrace(false)
    static final class Request extends Event {
        String path = "/order";
    }

    private static final int THREADS = 200;
    private static final List<String> JAVA_STACKS = stacks(2000, 15, "com.acme.shop.Service.step%d:42");
    private static final List<String> KERNEL_STACKS = stacks(5, 8, "kernel_function_%d");

    private SyntheticRecording() {}

    public static void main(String[] arguments) throws Exception {
        int requests = Integer.parseInt(arguments[1]) / 4 / THREADS;
        try (Recording recording = new Recording(Configuration.getConfiguration("default"))) {
            recording.start();
            new Feature().commit();
            for (int i = 0; i < THREADS; i++) {
                Random random = new Random(i);
                Thread thread =
                        new Thread(() -> IntStream.range(0, requests).forEach(n -> serve(random)), "worker-" + i);
                thread.start();
                thread.join();
            }
            recording.dump(Path.of(arguments[0]));
        }
    }

    private static void serve(Random random) {
        ThreadSummary summary = new ThreadSummary();
        Request request = new Request();
        summary.begin();
        request.begin();
        for (StallEvent stall : List.of(new RunQueueWait(), new Blocked())) {
            int stack = random.nextInt(JAVA_STACKS.size());
            stall.begin();
            stall.javaStack = JAVA_STACKS.get(stack);
            stall.kernelStack = KERNEL_STACKS.get(stack % KERNEL_STACKS.size());
            stall.commit();
        }
        request.commit();
        summary.commit();
    }

    private static List<String> stacks(int count, int depth, String frame) {
        return IntStream.range(0, count)
                .mapToObj(stack -> IntStream.range(0, depth)
                        .mapToObj(level -> frame.formatted(stack >> level))
                        .collect(Collectors.joining("\n")))
                .toList();
    }
}
