package dev.bpfjfr.it.apps;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.FutureTask;
import jdk.jfr.Event;
import jdk.jfr.Name;

/** What a workload's own clock says of something that it planted. */
@Name("test.Planted")
final class Planted extends Event {
    interface Work {
        void run() throws Exception;
    }

    String target;
    long nanos;
    long onCpu;
    long queued;
    long allocated;

    /** Times the work with JFR's clock, and with the scheduler's own statistics. */
    static void time(Object target, Work work) throws Exception {
        Planted planted = new Planted();
        planted.target = String.valueOf(target);
        long[] before = schedulerTotals();
        planted.begin();
        work.run();
        planted.end();
        long[] after = schedulerTotals();
        planted.onCpu = after[0] - before[0];
        planted.queued = after[1] - before[1];
        planted.commit();
    }

    static long[] schedulerTotals() throws IOException {
        return Arrays.stream(Files.readString(Path.of("/proc/thread-self/schedstat"))
                        .strip()
                        .split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
    }

    static String ownTid() throws IOException {
        return Files.readAllLines(Path.of("/proc/thread-self/status")).stream()
                .filter(line -> line.startsWith("NSpid:"))
                .map(line -> line.substring(line.lastIndexOf('\t') + 1))
                .findFirst()
                .orElseThrow();
    }

    static void shell(String script) throws Exception {
        if (new ProcessBuilder("sh", "-ec", script)
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start()
                        .waitFor()
                != 0) {
            throw new IllegalStateException(script);
        }
    }

    static FutureTask<?> start(String name, Work work) {
        FutureTask<?> task = new FutureTask<>(() -> {
            work.run();
            return null;
        });
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    /** Spins until the clock has jumped {@code count} times by {@code millis} or more, and commits an event for each jump. */
    static void spinThroughGaps(Object target, int count, int millis) {
        Planted[] gaps = new Planted[count];
        Arrays.setAll(gaps, i -> new Planted());
        long last = System.nanoTime();
        for (int found = 0; found < count; ) {
            gaps[found].begin();
            long now = System.nanoTime();
            if (now - last >= millis * 1_000_000L) {
                gaps[found].end();
                gaps[found++].nanos = now - last;
            }
            last = now;
        }
        for (Planted gap : gaps) {
            gap.target = String.valueOf(target);
            gap.commit();
        }
    }
}
