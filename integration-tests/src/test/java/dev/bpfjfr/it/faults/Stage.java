package dev.bpfjfr.it.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import jdk.jfr.Event;
import jdk.jfr.Name;

/** What the planted faults have in common. */
final class Stage {
    interface Act {
        void run() throws Exception;
    }

    @Name("test.Request")
    static final class Request extends Event {
        String kind;
    }

    private Stage() {}

    static void request(String kind, Act act) throws Exception {
        Request request = new Request();
        request.kind = kind;
        request.begin();
        act.run();
        request.commit();
    }

    static FutureTask<?> task(Act act) {
        return new FutureTask<>(() -> {
            act.run();
            return null;
        });
    }

    static FutureTask<?> start(String thread, Act act) {
        FutureTask<?> task = task(act);
        new Thread(task, thread).start();
        return task;
    }

    static void on(String thread, Act act) throws Exception {
        start(thread, act).get();
    }

    static void repeatFor(int millis, Act act) throws Exception {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        while (System.nanoTime() < end) {
            act.run();
        }
    }

    static void shell(String script) throws Exception {
        if (new ProcessBuilder("sh", "-ec", script).inheritIO().start().waitFor() != 0) {
            throw new IOException("Failed: " + script);
        }
    }

    static String tid() throws IOException {
        return Files.readSymbolicLink(Path.of("/proc/thread-self"))
                .getFileName()
                .toString();
    }
}
