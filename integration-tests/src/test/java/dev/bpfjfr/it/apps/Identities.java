package dev.bpfjfr.it.apps;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;

/** Cases in which an OS thread's Java identity changes. The argument names one. */
public final class Identities {
    public static final int MAIN_MILLIS = 500;

    private Identities() {}

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "main-returns" -> outliveMain();
            case "cpu-load" -> measureCpuLoad();
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    /** Main's OS thread goes on as DestroyJavaVM, and one chunk ends while it is that. */
    private static void outliveMain() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            server.setSoTimeout(MAIN_MILLIS);
            server.accept().close();
        } catch (SocketTimeoutException expected) {
            Thread survivor = new Thread(Identities::endChunkAfterMain, "survivor");
            survivor.start();
        }
    }

    private static void endChunkAfterMain() {
        while (Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().equals("DestroyJavaVM"))) {
            LockSupport.parkNanos(1_000_000);
        }
        try (Recording snapshot = FlightRecorder.getFlightRecorder().takeSnapshot()) {
            snapshot.dump(Path.of("dump.jfr"));
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    /**
     * Keeps JFR's periodic thread writing jdk.ThreadCPULoad nearly all the time. It takes on a busy thread's id, and
     * keeps that while it measures the many idle threads that follow.
     */
    private static void measureCpuLoad() throws InterruptedException {
        daemon("busy", () -> {
            while (true) {
                Thread.onSpinWait();
            }
        });
        for (int i = 0; i < 2000; i++) {
            daemon("idle-" + i, () -> {
                while (true) {
                    LockSupport.park();
                }
            });
        }
        try (Recording recording = new Recording()) {
            recording.enable("jdk.ThreadCPULoad").with("period", "1 ms");
            recording.start();
            // An id is looked up once a second, so this gives several chances to find a borrowed one.
            Thread.sleep(4000);
        }
    }

    private static void daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
    }
}
