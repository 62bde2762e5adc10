package dev.bpfjfr.it.apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.consumer.RecordingStream;

/**
 * The application under the agent. Its arguments are steps, such as {@code mark:7} or {@code exit:3}. It uses only
 * the JDK, so that no library can be the cause of a failure.
 */
public final class Script {
    private static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in, UTF_8));

    /** Begins just before a marked call and ends just after it. */
    @Name("test.Bracket")
    static final class Bracket extends Event {
        int number;
    }

    private final Marks marks;

    private Script(Marks marks) {
        this.marks = marks;
    }

    public static void main(String[] steps) throws Exception {
        Script script = new Script(new Marks());
        for (String step : steps) {
            String[] words = step.split(":");
            script.run(
                    words[0],
                    Arrays.stream(words).skip(1).mapToInt(Integer::parseInt).toArray());
        }
    }

    private void run(String step, int[] numbers) throws Exception {
        switch (step) {
            case "mark" -> marks.mark(numbers[0]);
            case "marks" -> IntStream.range(0, numbers[0]).forEach(marks::mark);
            case "threads" -> markFromThreads(numbers[0], numbers[1]);
            case "brackets" -> bracket(numbers[0]);
            case "rename" -> renameAndMark(numbers[0]);
            case "dump" ->
                jdk.jfr.FlightRecorder.getFlightRecorder().takeSnapshot().dump(Path.of("dump.jfr"));
            case "gc" -> System.gc();
            case "hello" -> System.out.println("hello");
            case "exit" -> System.exit(numbers[0]);
            case "pause" -> pause();
            case "await-agent" -> awaitAgent();
            case "write" -> write(numbers[0]);
            case "stream" -> stream();
            default -> Workloads.run(step, numbers, marks);
        }
    }

    static void pause() throws IOException {
        System.out.println("paused");
        INPUT.readLine();
    }

    /** Thread {@code marker-t} marks {@code t * each} and the numbers after it, and ends at once. */
    private void markFromThreads(int count, int each) throws InterruptedException {
        Deque<Thread> running = new ArrayDeque<>();
        for (int t = 0; t < count; t++) {
            int first = t * each;
            running.add(new Thread(() -> IntStream.range(first, first + each).forEach(marks::mark), "marker-" + t));
            running.getLast().start();
            if (running.size() > 4) {
                running.remove().join();
            }
        }
        for (Thread thread : running) {
            thread.join();
        }
    }

    private void renameAndMark(int number) throws Exception {
        FutureTask<?> task = new FutureTask<>(() -> {
            marks.mark(number);
            pause();
            Thread.currentThread().setName("after");
            marks.mark(number + 1);
            return null;
        });
        new Thread(task, "before").start();
        task.get();
    }

    /** Spreads the calls over several seconds, so that a clock that drifts would show. */
    private void bracket(int count) throws InterruptedException {
        for (int number = 0; number < count; number++) {
            Bracket bracket = new Bracket();
            bracket.number = number;
            bracket.begin();
            marks.mark(number);
            bracket.end();
            bracket.commit();
            if (number % 20 == 0) {
                Thread.sleep(25);
            }
        }
    }

    /** Returns once the agent's background set-up has reached its polling loop. */
    private static void awaitAgent() throws InterruptedException {
        while (Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .noneMatch(frame -> frame.getMethodName().equals("awaitNextPass"))) {
            Thread.sleep(20);
        }
    }

    private static void write(int count) throws Exception {
        try (FileOutputStream out = new FileOutputStream(File.createTempFile("writes", null))) {
            FutureTask<?> writes = new FutureTask<>(() -> {
                for (int i = 0; i < count; i++) {
                    out.write(new byte[1 << 16]);
                }
                return null;
            });
            new Thread(writes, "writer").start();
            writes.get();
        }
    }

    private void stream() throws Exception {
        CompletableFuture<String> mark = new CompletableFuture<>();
        CompletableFuture<String> program = new CompletableFuture<>();
        try (RecordingStream stream = new RecordingStream()) {
            stream.onEvent(
                    "bpf.marks.marks",
                    event -> mark.complete(
                            event.getLong("number") + " on " + event.getThread().getJavaName()));
            stream.onEvent("bpf.Program", event -> {
                if ("on_lseek".equals(event.getString("programName"))) {
                    program.complete("on_lseek");
                }
            });
            stream.startAsync();
            marks.mark(11);
            System.out.println("streamed " + mark.get() + " from " + program.get());
        }
    }
}
