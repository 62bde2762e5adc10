package dev.bpfjfr.jfr.hotspot;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.util.ArrayList;
import java.nio.ByteBuffer;
import java.util.concurrent.ExecutionException;
import java.nio.file.Files;
import java.util.concurrent.FutureTask;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.nio.file.Path;
import java.util.TreeMap;

/**
 * Finds a Java thread's OS id with no native library. HotSpot's {@code JavaThread} points to an {@code OSThread}, which
 * holds the id. Both are read from /proc/self/mem, where a stale pointer gives an error instead of a crash. One thread at
 * a time may use it.
 */
public final class OsThreadIds {
    private static final int PROBE_THREADS = 3;
    private static final int THREAD_SEARCH_BYTES = 2560;
    private static final int OS_THREAD_SEARCH_BYTES = 128;

    private record Place(int pointerOffset, int idOffset) {}

    private final JavaThreads threads;
    private final ProcFile memory;
    private final Place place;
    private final byte[] word = new byte[Long.BYTES];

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
        place = places.get(0);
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
        int tid = Integer.parseInt(String.valueOf(Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName()));
        ByteBuffer pointers = read(threads.address(Thread.currentThread()), THREAD_SEARCH_BYTES);
        NavigableMap<Long, Long> readable = readableMappings();
        List<Place> places = new ArrayList<>();
        for (int pointerAt = 0; pointerAt + Long.BYTES <= pointers.limit(); pointerAt += Long.BYTES) {
            long pointer = pointers.getLong(pointerAt);
            Map.Entry<Long, Long> mapping = readable.floorEntry(pointer);
            // A failed read throws, and JFR would count that among the application's exceptions.
            ByteBuffer target = read(pointer, mapping != null && pointer < mapping.getValue() ? OS_THREAD_SEARCH_BYTES : 0);
            for (int idAt = 0; idAt + Integer.BYTES <= target.limit(); idAt += Integer.BYTES) {
                if (target.getInt(idAt) == tid) {
                    places.add(new Place(pointerAt, idAt));
                }
            }
        }
        return places;
    }

    /** From the start of each to its end. */
    private static NavigableMap<Long, Long> readableMappings() throws IOException {
        NavigableMap<Long, Long> mappings = new TreeMap<>();
        for (String line : Files.readAllLines(Path.of("/proc/self/maps"), ISO_8859_1)) {
            int dash = line.indexOf('-');
            int space = line.indexOf(' ');
            if (line.startsWith("rw", space + 1)) {
                mappings.put(Long.parseUnsignedLong(line, 0, dash, 16), Long.parseUnsignedLong(line, dash + 1, space, 16));
            }
        }
        return mappings;
    }

    private ByteBuffer read(long address, int length) {
        byte[] bytes = new byte[length];
        return ByteBuffer.wrap(bytes, 0, length == 0 ? 0 : memory.read(address, bytes)).order(LITTLE_ENDIAN);
    }

    /** 0 if the thread is virtual or is not running. */
    public int tid(Thread thread) {
        long address = threads.address(thread);
        long osThread = address == 0 ? 0 : word(address + place.pointerOffset);
        int tid = osThread == 0 ? 0 : (int) word(osThread + place.idOffset);
        // If the thread has ended meanwhile, that memory may be another's.
        return threads.address(thread) == address ? tid : 0;
    }

    private long word(long address) {
        return memory.read(address, word) == word.length ? ByteBuffer.wrap(word).order(LITTLE_ENDIAN).getLong() : 0;
    }

    /** The platform threads that Java code can see. */
    public static List<Thread> liveThreads() {
        return JavaThreads.all();
    }
}
