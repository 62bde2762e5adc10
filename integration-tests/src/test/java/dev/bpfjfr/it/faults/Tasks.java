package dev.bpfjfr.it.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import jdk.jfr.Event;
import jdk.jfr.Name;

/** Runs the planted faults as requests, on threads and in shells. */
final class Tasks {
    interface Work {
        void run() throws Exception;
    }

    @Name("test.Request")
    static final class Request extends Event {
        String kind;
    }

    private Tasks() {}

    static void request(String kind, Work work) throws Exception {
        Request request = new Request();
        request.kind = kind;
        request.begin();
        work.run();
        request.commit();
    }

    static FutureTask<?> task(Work work) {
        return new FutureTask<>(() -> {
            work.run();
            return null;
        });
    }

    static FutureTask<?> start(String thread, Work work) {
        FutureTask<?> task = task(work);
        new Thread(task, thread).start();
        return task;
    }

    static void on(String thread, Work work) throws Exception {
        start(thread, work).get();
    }

    static void repeatFor(int millis, Work work) throws Exception {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        while (System.nanoTime() < end) {
            work.run();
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
