package dev.bpfjfr.it.faults;

import static dev.bpfjfr.it.faults.Tasks.on;
import static dev.bpfjfr.it.faults.Tasks.repeatFor;
import static dev.bpfjfr.it.faults.Tasks.request;
import static dev.bpfjfr.it.faults.Tasks.shell;

import dev.bpfjfr.it.apps.Marks;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/**
 * Makes the stored recordings, one for each argument. It changes cgroups and caches, so only {@code
 * scripts/make-recordings} runs it, in a guest.
 */
public final class Faults {
    /** Markup, a template, a link and a terminal's control code. */
    public static final String HOSTILE = "</script><img src=x onerror=\"document.title='owned'\">{{data}}[a](b)\033[2J";

    private static final Path CGROUP = Path.of("/sys/fs/cgroup/shop");
    private static final List<String> LEFT_OUT = List.of(
            "InitialEnvironmentVariable",
            "InitialSystemProperty",
            "SystemProcess",
            "ProcessStart",
            "NativeLibrary",
            "ModuleExport",
            "ModuleRequire",
            "BooleanFlag",
            "LongFlag",
            "UnsignedLongFlag",
            "InitialSecurityProperty",
            "NativeMethodSample",
            "ExecutionSample",
            "ThreadDump",
            "OSInformation");

    private static Object[] live;
    private static volatile int sink;

    private Faults() {}

    public static void main(String[] names) throws Exception {
        if (!Files.isDirectory(CGROUP)) {
            throw new IllegalStateException("Run scripts/make-recordings instead");
        }
        for (String name : names) {
            prepare(name);
            try (Recording recording = new Recording(Configuration.getConfiguration("default"))) {
                LEFT_OUT.forEach(type -> recording.disable("jdk." + type));
                recording.disable("bpf.Btf");
                if (!name.equals("costly")) {
                    recording.disable("bpf.Function");
                }
                // Under emulation, the work between two faults is too long for them to be merged.
                recording.enable("kernel.PageFault").withThreshold(Duration.ofMillis(1));
                recording.start();
                plant(name);
                recording.stop();
                recording.dump(Path.of(name + ".jfr"));
            }
        }
    }

    private static void prepare(String name) throws Exception {
        switch (name) {
            case "page-faults" ->
                shell("dd if=/dev/zero of=index.bin bs=1M count=16 conv=fsync status=none;"
                        + " dd if=index.bin iflag=nocache count=0 status=none");
            case "gc-pause" ->
                live = IntStream.range(0, 100_000)
                        .mapToObj(int[]::new)
                        .limit(2000)
                        .toArray();
            case "healthy" -> Thread.sleep(5000);
            default -> {}
        }
    }

    private static void plant(String name) throws Exception {
        switch (name) {
            case "warm-up", "healthy" -> on("server", Faults::serveInPeace);
            case "starved" -> besideHog("hog", () -> on("worker", Faults::computeMeekly));
            case "hostile" -> besideHog("<b>\\033[31mhog", () -> on(HOSTILE, Faults::computeMeekly));
            case "crowded" -> crowd();
            case "throttled" -> throttle();
            case "page-faults" -> on("worker", Faults::scan);
            case "slow-sync" -> on("worker", Faults::sync);
            case "reclaim" -> on("worker", Faults::reclaim);
            case "retransmits" -> overflowBacklog();
            case "gc-pause" -> besideHog("hog", Faults::collectAtLowPriority);
            case "safepoint" -> besideHog("hog", Faults::delaySafepoints);
            case "costly", "slowdown" -> on("server", Faults::serveThroughALoad);
            case "waits" -> Waits.run();
            default -> throw new IllegalArgumentException(name);
        }
    }

    private static void serveInPeace() throws Exception {
        serveAround(new ProcessBuilder("./loader", "bystander.bpf.o", "1", "-1"));
        System.gc();
    }

    private static void serveThroughALoad() throws Exception {
        serveAround(new ProcessBuilder(
                "./planter", "planted.bpf.o", "" + ProcessHandle.current().pid()));
    }

    private static void serveAround(ProcessBuilder loader) throws Exception {
        try (Marks marks = new Marks()) {
            Tasks.Work serve = () -> {
                request("seek", () -> IntStream.range(0, 50).forEach(marks::mark));
                Thread.sleep(100);
            };
            repeatFor(4000, serve);
            Process process = loader.start();
            repeatFor(5000, serve);
            process.getOutputStream().close();
            process.waitFor();
        }
    }

    private static void besideHog(String name, Tasks.Work work) throws Exception {
        Process hog = new ProcessBuilder(
                        "taskset", "1", "sh", "-c", "printf '" + name + "' >/proc/self/comm; echo; while :; do :; done")
                .start();
        try {
            sink = hog.getInputStream().read();
            work.run();
        } finally {
            hog.destroy();
        }
    }

    private static void yieldToHog(String tids) throws Exception {
        shell("for tid in " + tids + "; do taskset -p 1 $tid; renice 15 -p $tid; done >/dev/null");
    }

    private static void computeMeekly() throws Exception {
        yieldToHog(Tasks.tid());
        request("compute", () -> repeatFor(2000, () -> {}));
    }

    /** Three threads take turns on one CPU, each turn shorter than the threshold. */
    private static void crowd() throws Exception {
        List<FutureTask<?>> threads = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            threads.add(Tasks.start("worker-" + i, () -> {
                shell("taskset -p 1 " + Tasks.tid() + " >/dev/null");
                repeatFor(3000, Thread::yield);
            }));
        }
        for (FutureTask<?> thread : threads) {
            thread.get();
        }
    }

    private static void throttle() throws Exception {
        Files.writeString(CGROUP.resolve("cpu.max"), "20000 100000");
        on("worker", () -> request("compute", () -> repeatFor(2000, () -> {})));
        Files.writeString(CGROUP.resolve("cpu.max"), "max");
    }

    private static void scan() throws Exception {
        try (FileChannel file = FileChannel.open(Path.of("index.bin"))) {
            MappedByteBuffer index = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size());
            request("scan", () -> {
                for (int offset = index.capacity() - 1; offset >= 0; offset -= 4096) {
                    sink = index.get(offset);
                }
            });
        }
    }

    /** The guest's disk is the host's, so this waits for all that was written. */
    private static void sync() throws Exception {
        byte[] megabyte = new byte[1 << 20];
        try (FileOutputStream out = new FileOutputStream("journal.bin")) {
            for (int i = 0; i < 200; i++) {
                out.write(megabyte);
            }
            request("sync", out.getFD()::sync);
        }
    }

    /** Fills the page cache, and goes on reading with a limit that leaves no room for it. */
    private static void reclaim() throws Exception {
        Path big = Path.of(System.getProperty("java.home"), "lib", "modules");
        long limit = Long.parseLong(
                Files.readString(CGROUP.resolve("memory.current")).strip());
        for (int pass = 0; pass < 2; pass++) {
            try (InputStream in = Files.newInputStream(big)) {
                request("read", () -> in.transferTo(OutputStream.nullOutputStream()));
            }
            Files.writeString(CGROUP.resolve("memory.high"), pass == 0 ? Long.toString(limit) : "max");
        }
    }

    private static void overflowBacklog() throws Exception {
        List<SocketChannel> callers = new ArrayList<>();
        try (ServerSocket deaf = new ServerSocket(7070, 1, InetAddress.getLoopbackAddress())) {
            for (int i = 0; i < 16; i++) {
                callers.add(SocketChannel.open());
                callers.get(i).configureBlocking(false);
                callers.get(i).connect(new InetSocketAddress(deaf.getInetAddress(), deaf.getLocalPort()));
            }
            Thread.sleep(4000);
            for (SocketChannel caller : callers) {
                caller.close();
            }
        }
    }

    /** Nothing undoes this, so it comes last. */
    private static void collectAtLowPriority() throws Exception {
        yieldToHog("$(grep -l 'GC Thread' /proc/" + ProcessHandle.current().pid() + "/task/*/comm | cut -d/ -f5)");
        System.gc();
        sink = live.length;
    }

    private static void delaySafepoints() throws Exception {
        FutureTask<?> straggler = Tasks.start("straggler", () -> {
            yieldToHog(Tasks.tid());
            repeatFor(3000, () -> IntStream.range(0, 10_000).forEach(i -> sink = i));
        });
        while (!straggler.isDone()) {
            Thread.sleep(330);
            sink = Thread.getAllStackTraces().size();
        }
    }
}
