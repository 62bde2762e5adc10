package dev.bpfjfr.it.apps;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/** The steps of {@link Script} that give probes something to see. Each runs on a thread named after it. */
final class Workloads {
    private static final int PAGE = 65_536;

    private static Object[] held;

    private Workloads() {}

    private static native void recurse(int depth);

    static native void flood(int count);

    static native void selectOn(int port, int millis);

    static native void growDescriptorTable();

    static native void turnOffReadAhead(long mapping, long bytes);

    static native void pollLate(int port, int millis, int lateMillis);

    private static native void nap(int millis);

    private static native void stall(int millis);

    private static native long hop(int hops);

    private static native int openPolledRing();

    static void run(String step, int[] numbers, Marks marks) throws Exception {
        FutureTask<?> task = new FutureTask<>(() -> {
            perform(step, numbers.length == 0 ? 0 : numbers[0], marks);
            return null;
        });
        new Thread(task, step).start();
        task.get();
    }

    private static void perform(String step, int number, Marks marks) throws Exception {
        switch (step) {
            case "native" -> System.load(System.getProperty("workload"));
            case "recurse" -> recurse(number);
            case "flood" -> flood(number);
            case "keep-flooding" -> {
                CountDownLatch begun = new CountDownLatch(1);
                Thread flooder = new Thread(
                        () -> {
                            flood(10_000);
                            begun.countDown();
                            flood(Integer.MAX_VALUE);
                        },
                        "flooder");
                flooder.setDaemon(true);
                flooder.start();
                begun.await();
            }
            case "flood-unread" -> whileUnread(() -> flood(number));
            case "nap" -> nap(number);
            case "poll-ring" -> {
                if (openPolledRing() < 0) {
                    throw new IOException("io_uring_setup failed");
                }
            }

            case "stall" -> stall(number);
            case "hop" -> hop(number);
            case "spin" -> spin(number);
            case "hogs" -> startHogs();
            case "sleeps" -> sleep(number);
            case "send" -> send(number);
            case "faults" -> {
                touchPages(1, marks, 100);
                touchPages(number, marks, 200);
            }
            case "long-read" -> {
                try (FileChannel random = FileChannel.open(Path.of("/dev/urandom"))) {
                    random.read(ByteBuffer.allocateDirect(96 << 20));
                }
            }
            case "exhaust-heap" -> exhaustHeap(marks);
            case "periodic" -> Periodic.awaitNext();
            default -> throw new IllegalArgumentException(step);
        }
    }

    /** Works while the agent's poller stands still, which needs JDK 17's Thread.suspend. */
    @SuppressWarnings("removal")
    static void whileUnread(Planted.Work work) throws Exception {
        Thread poller = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("bpfjfr-poller"))
                .findFirst()
                .orElseThrow();
        // Anywhere else it may hold a lock that the work needs, such as a class loader's.
        while (true) {
            if (isBetweenPasses(poller)) {
                poller.suspend();
                if (isBetweenPasses(poller)) {
                    break;
                }
                poller.resume();
            }
            Thread.sleep(1);
        }
        try {
            work.run();
        } finally {
            poller.resume();
        }
    }

    private static boolean isBetweenPasses(Thread poller) {
        List<String> methods = Arrays.stream(poller.getStackTrace())
                .map(StackTraceElement::getMethodName)
                .toList();
        return methods.contains("awaitNextPass") && List.of("park", "syscall").contains(methods.get(0));
    }

    private static void spin(int cpuMillis) {
        while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < cpuMillis * 1_000_000L) {
            Thread.onSpinWait();
        }
    }

    private static void startHogs() {
        for (int i = 0; i < Runtime.getRuntime().availableProcessors(); i++) {
            Thread hog = new Thread(() -> spin(Integer.MAX_VALUE), "hog");
            hog.setDaemon(true);
            hog.start();
        }
    }

    /** The collections make HotSpot walk the sleeper's stack. */
    private static void sleep(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            new Thread(System::gc).start();
            Thread.sleep(20);
        }
    }

    private static void send(int count) throws IOException {
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            for (int i = 0; i < count; i++) {
                socket.send(new DatagramPacket(new byte[100 + i], 100 + i, socket.getLocalSocketAddress()));
            }
        }
    }

    /** Between two marks, takes one fault for each page. */
    private static void touchPages(int count, Marks marks, int firstMark) throws IOException {
        Path path = Files.write(Files.createTempFile("pages", null), new byte[count * PAGE]);
        try (FileChannel file = FileChannel.open(
                path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
            ByteBuffer pages = file.map(FileChannel.MapMode.PRIVATE, 0, (long) count * PAGE);
            marks.mark(firstMark);
            for (int i = 0; i < count; i++) {
                pages.put(i * PAGE, (byte) 1);
            }
            marks.mark(firstMark + 1);
        }
    }

    /** Keeps the heap full during marked calls, for whose events the agent has to allocate. */
    private static void exhaustHeap(Marks marks) {

        // Resolving the class later would need memory.
        LockSupport.parkNanos(1);
        for (int size = 1 << 16, refusals = 0; refusals < 40; ) {
            try {
                held = new Object[] {held, new byte[size]};
            } catch (OutOfMemoryError e) {
                size /= 2;
                marks.mark(1000 + refusals++);
                LockSupport.parkNanos(20_000_000);
            }
        }
        held = null;
    }
}
