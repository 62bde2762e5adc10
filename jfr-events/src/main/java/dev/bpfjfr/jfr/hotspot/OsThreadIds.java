package dev.bpfjfr.jfr.hotspot;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * Finds a Java thread's OS id with no native library. HotSpot's {@code JavaThread} points to an {@code OSThread}, which
 * holds the id. Both are read from /proc/self/mem, where a stale pointer gives an error instead of a crash. One thread at
 * a time may use it.
 */
public final class OsThreadIds {
    private static final int PROBE_THREADS = 3;
    private static final int THREAD_SEARCH_BYTES = 2560;
    private static final int OS_THREAD_SEARCH_BYTES = 384;

    private record Place(int pointerOffset, int idOffset) {}

    private final JavaThreads threads;
    private final ProcFile memory;
    private final Place place;

    /** @throws UnsupportedOperationException if the offsets cannot be found */
    public OsThreadIds(JdkAccess jdk, ProcFile memory) throws ReflectiveOperationException, InterruptedException {
        threads = new JavaThreads(jdk);
        this.memory = memory;
        List<Place> places = probe();
        for (int i = 1; i < PROBE_THREADS; i++) {
            places.retainAll(probe());
        }
        if (places.isEmpty()) {
            throw new UnsupportedOperationException("this JVM keeps thread ids in an unknown place");
        }
        // Another pointer may lead to what happens to lie before the OSThread.
        place = Collections.min(places, Comparator.comparingInt(Place::idOffset));
    }

    private List<Place> probe() throws InterruptedException {
        FutureTask<List<Place>> search = new FutureTask<>(this::placesOfOwnId);
        Thread probe = new Thread(search, "bpfjfr-probe");
        probe.setDaemon(true);
        probe.start();
        try {
            return search.get();
        } catch (ExecutionException e) {
            throw new UnsupportedOperationException(String.valueOf(e.getCause()), e);
        }
    }

    private List<Place> placesOfOwnId() throws IOException {
        int tid = Integer.parseInt(String.valueOf(
                Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName()));
        PointerSearch search = new PointerSearch(memory);
        ByteBuffer pointers = search.at(threads.address(Thread.currentThread()), THREAD_SEARCH_BYTES);
        List<Place> places = new ArrayList<>();
        for (int pointerAt = 0; pointerAt + Long.BYTES <= pointers.limit(); pointerAt += Long.BYTES) {
            ByteBuffer target = search.at(pointers.getLong(pointerAt), OS_THREAD_SEARCH_BYTES);
            for (int idAt = 0; idAt + Integer.BYTES <= target.limit(); idAt += Integer.BYTES) {
                if (target.getInt(idAt) == tid) {
                    places.add(new Place(pointerAt, idAt));
                }
            }
        }
        return places;
    }

    /** 0 if the thread is virtual or is not running. */
    public int tid(Thread thread) {
        long address = threads.address(thread);
        long osThread = address == 0 ? 0 : memory.word(address + place.pointerOffset);
        int tid = osThread == 0 ? 0 : (int) memory.word(osThread + place.idOffset);
        // If the thread has ended meanwhile, that memory may be another's.
        return threads.address(thread) == address ? tid : 0;
    }

    /** The platform threads that Java code can see. */
    public static List<Thread> liveThreads() {
        return JavaThreads.all();
    }
}
