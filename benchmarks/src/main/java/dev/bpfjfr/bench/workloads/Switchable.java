package dev.bpfjfr.bench.workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.ThreadMXBean;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.Arrays;
import java.util.stream.Stream;
import one.profiler.AsyncProfiler;

/**
 * Runs any main class, and lets the harness switch the tools in its JVM on and off. Usage: {@code Switchable CLASS
 * ARGUMENT...}. Lines on standard input that are no commands go on to that class.
 */
public final class Switchable {
    private final AgentSwitch agent = new AgentSwitch();

    private Switchable() {}

    public static void main(String[] arguments) throws Exception {
        Pipe pipe = Pipe.open();
        BufferedReader harness = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        System.setIn(Channels.newInputStream(pipe.source()));
        new Thread(() -> new Switchable().serve(harness, Channels.newOutputStream(pipe.sink())), "switch").start();
        Class.forName(arguments[0]).getMethod("main", String[].class).invoke(null, (Object)
                Arrays.copyOfRange(arguments, 1, arguments.length));
    }

    @SuppressWarnings({"SystemExitOutsideMain", "CatchAndPrintStackTrace"}) // It must not outlive the harness.
    private void serve(BufferedReader harness, OutputStream application) {
        try {
            for (String line = harness.readLine(); line != null; line = harness.readLine()) {
                if (line.startsWith("!")) {
                    System.out.println("done " + run(line.substring(1)));
                } else {
                    application.write((line + "\n").getBytes(UTF_8));
                }
            }
        } catch (IOException | ReflectiveOperationException | RuntimeException e) {
            e.printStackTrace();
        }
        System.exit(1);
    }

    private Object run(String command) throws IOException, ReflectiveOperationException {
        switch (command) {
            case "kernel true", "kernel false" -> agent.setKernelSide(command.endsWith("true"));
            case "hooks true", "hooks false" -> agent.setHooks(command.endsWith("true"));
            case "profiler true" -> AsyncProfiler.getInstance().execute("start,event=wall,quiet");
            case "profiler false" -> AsyncProfiler.getInstance().stop();
            case "allocated" -> {
                return agentBytes();
            }
            default -> throw new IllegalArgumentException(command);
        }
        return "";
    }

    private static long agentBytes() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        return Stream.of(threads.getThreadInfo(threads.getAllThreadIds()))
                .filter(thread -> thread != null && thread.getThreadName().startsWith("bpfjfr-"))
                .mapToLong(ThreadInfo::getThreadId)
                .map(threads::getThreadAllocatedBytes)
                .sum();
    }
}
