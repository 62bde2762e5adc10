package dev.bpfjfr.jfr.hotspot;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the JFR id of any running JVM thread, GC workers included, from its OS thread id. One thread at a time may ask
 * for ids.
 *
 * <p>get_robust_list(2) returns an address inside the thread's glibc descriptor ({@code struct pthread}). The
 * descriptor holds HotSpot's {@code Thread*}, and that {@code Thread} holds the JFR id. Neither offset is public, so
 * both are found by scanning the memory of threads for which the two values are known.
 */
final class LiveThreads {
    private static final int PROBE_THREADS = 3;
    private static final int DESCRIPTOR_SEARCH_BYTES = 1024;
    private static final int THREAD_SEARCH_BYTES = 2560;

    /** From this JDK on, a thread that writes an event in another's name keeps that id apart from its own. */
    private static final int FIRST_JDK_WITH_ALIAS = 19;

    private final OwnProcess process = new OwnProcess();
    private List<Integer> pointerOffsets = everyWord(DESCRIPTOR_SEARCH_BYTES);
    private List<Integer> idOffsets = everyWord(THREAD_SEARCH_BYTES);
    private final int vmThread = findVmThread();
    private final @Nullable BorrowedIds borrowedIds;

    /** @throws UnsupportedOperationException if either offset cannot be found */
    LiveThreads(JavaThreads threads) throws InterruptedException {
        for (int i = 0; i < PROBE_THREADS; i++) {
            FutureTask<?> search = new FutureTask<>(() -> keepOffsetsThatFitCurrentThread(threads), null);
            Thread probe = new Thread(search, "bpfjfr-probe");
            probe.setDaemon(true);
            probe.start();
            try {
                search.get();
            } catch (ExecutionException e) {
                throw new UnsupportedOperationException(String.valueOf(e.getCause()), e);
            }
        }
        if (pointerOffsets.isEmpty()) {
            throw new UnsupportedOperationException(
                    "the C library is not glibc, or a seccomp filter forbids" + " get_robust_list or process_vm_readv");
        } else if (idOffsets.isEmpty()) {
            throw new UnsupportedOperationException("this JVM keeps thread ids in an unknown place");
        }
        borrowedIds = Runtime.version().feature() < FIRST_JDK_WITH_ALIAS
                ? new BorrowedIds(new NativeThreads(process, idOffsets.get(0)), System::nanoTime)
                : null;
    }

    private void keepOffsetsThatFitCurrentThread(JavaThreads threads) {
        long thread = threads.address(Thread.currentThread());
        long id = threads.jfrId(Thread.currentThread());
        long descriptor = process.robustList(OwnProcess.currentTid());
        pointerOffsets = pointerOffsets.stream()
                .filter(at -> process.word(descriptor + at) == thread)
                .toList();
        idOffsets = idOffsets.stream()
                .filter(at -> id != 0 && process.word(thread + at) == id)
                .toList();
    }

    /** Of the {@code Thread*}, from the head of a thread's robust futex list. */
    int pointerOffset() {
        return pointerOffsets.get(0);
    }

    /** The address of the thread's HotSpot structure; 0 if it has none, or is not this process's. */
    long address(int tid) {
        long descriptor = process.hasThread(tid) ? process.robustList(tid) : 0;
        return descriptor == 0 ? 0 : process.word(descriptor + pointerOffsets.get(0));
    }

    /**
     * Whether HotSpot started the thread, which then is one Java thread for all its life. Any other may attach and
     * detach many times. Only a thread that HotSpot started has its {@code Thread*} in the descriptor a second time, as
     * the argument of {@code pthread_create}.
     */
    boolean wasStartedByJvm(int tid) {
        long descriptor = process.robustList(tid);
        long thread = process.word(descriptor + pointerOffsets.get(0));
        return pointerOffsets.size() > 1
                && pointerOffsets.stream().allMatch(at -> process.word(descriptor + at) == thread);
    }

    /** The thread's JFR id, or 0. */
    long jfrId(int tid) {
        if (idOffsets.size() > 1) {
            preferOffsetOfVmThread();
        }
        long thread = address(tid);
        if (thread == 0) {
            return 0;
        }
        long id = borrowedIds != null ? borrowedIds.ownId(tid, thread) : process.word(thread + idOffsets.get(0));
        for (int at : idOffsets.subList(1, idOffsets.size())) {
            if (process.word(thread + at) != id) {
                return 0;
            }
        }
        // If the thread exited meanwhile, its memory may have been reused by a new thread.
        return address(tid) == thread ? id : 0;
    }

    /**
     * Chooses among several candidate offsets. Since JDK 21 a Java thread holds several copies of its id, and some
     * change when a virtual thread is mounted. The right copy is the first that is also set in the VM Thread, which
     * runs no Java code. It may not be set there until a recording starts.
     */
    private void preferOffsetOfVmThread() {
        long thread = address(vmThread);
        idOffsets.stream()
                .filter(at ->
                        thread != 0 && process.word(thread + at) > 0 && process.word(thread + at) < Integer.MAX_VALUE)
                .findFirst()
                .ifPresent(at -> idOffsets = List.of(at));
    }

    private static int findVmThread() {
        try (DirectoryStream<Path> tasks = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
            for (Path task : tasks) {
                String status = statusOf(task);
                if (status.startsWith("Name:\tVM Thread\n")) {
                    // /proc may belong to an outer PID namespace. NSpid's last number is the id in our own.
                    Matcher ids = Pattern.compile("NSpid:.*\t(\\d+)").matcher(status);
                    return Integer.parseInt(ids.find() ? ids.group(1) : String.valueOf(task.getFileName()));
                }
            }
            return 0;
        } catch (IOException e) {
            return 0;
        }
    }

    private static String statusOf(Path task) {
        try {
            return Files.readString(task.resolve("status"), ISO_8859_1);
        } catch (IOException ended) {
            return "";
        }
    }

    private static List<Integer> everyWord(int bytes) {
        return IntStream.range(0, bytes / Long.BYTES)
                .mapToObj(i -> i * Long.BYTES)
                .toList();
    }
}
