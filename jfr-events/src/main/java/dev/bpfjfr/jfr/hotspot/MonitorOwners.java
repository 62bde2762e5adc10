package dev.bpfjfr.jfr.hotspot;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds who last left the monitor that a virtual thread waits for, which no API or event of JDK 24 and 25 tells. The thread
 * has a hidden field for its {@code ObjectWaiter}, which points to the {@code ObjectMonitor}. That has the id of its previous
 * owner while {@code jdk.JavaMonitorEnter} is enabled. One thread at a time may use it.
 */
public final class MonitorOwners {
    private static final int PROBES = 2;
    private static final int WAITER_SEARCH_BYTES = 64;
    private static final int MONITOR_SEARCH_BYTES = 128;
    private static final long PATIENCE_MILLIS = 200;

    private record Place(long waiterOffset, int monitorOffset, int ownerOffset) {}

    private final MethodHandle getLong;
    private final ProcFile memory;
    private final Place place;

    private MonitorOwners(MethodHandle getLong, ProcFile memory, Place place) {
        this.getLong = getLong;
        this.memory = memory;
        this.place = place;
    }

    /** Null if the places cannot be found now, as while every carrier is taken. */
    public static @Nullable MonitorOwners find(JdkAccess jdk) throws Throwable {
        Object unsafe = jdk.unsafe();
        MethodHandle getLong = MethodHandles.lookup()
                .unreflect(unsafe.getClass().getMethod("getLong", Object.class, long.class))
                .bindTo(unsafe);
        ProcFile memory = new ProcFile.Opener(jdk).open("/proc/self/mem");
        if (memory == null) {
            return null;
        }
        List<Place> places = probe(jdk, getLong, memory);
        for (int i = 1; i < PROBES && !places.isEmpty(); i++) {
            places.retainAll(probe(jdk, getLong, memory));
        }
        if (places.isEmpty()) {
            memory.close();
            return null;
        }
        return new MonitorOwners(getLong, memory, Collections.min(places, Comparator.comparingInt(Place::ownerOffset)));
    }

    /** Blocks a virtual thread at a monitor that a known thread has left. */
    private static List<Place> probe(JdkAccess jdk, MethodHandle getLong, ProcFile memory) throws Throwable {
        Object monitor = new Object();
        Thread owner = new Thread(() -> enter(monitor), "bpfjfr-probe");
        owner.setDaemon(true);
        owner.start();
        owner.join();
        synchronized (monitor) {
            Runnable entering = () -> enter(monitor);
            Thread waiter = (Thread)
                    Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, entering);
            waiter.setName("bpfjfr-probe");
            for (int i = 0; i < PATIENCE_MILLIS && waiter.getState() != Thread.State.BLOCKED; i++) {
                Thread.sleep(1);
            }
            PointerSearch search = new PointerSearch(memory);
            List<Place> places = new ArrayList<>();
            for (long at = 0; at < jdk.instrumentation().getObjectSize(waiter); at += Long.BYTES) {
                ByteBuffer pointers = search.at((long) getLong.invokeExact((Object) waiter, at), WAITER_SEARCH_BYTES);
                addPlaces(at, pointers, search, owner.getId(), places);
            }
            return places;
        }
    }

    /** Waiting gives the object an {@code ObjectMonitor}. */
    @SuppressWarnings("WaitNotInLoop") // It waits for nothing.
    private static void enter(Object monitor) {
        synchronized (monitor) {
            try {
                monitor.wait(1);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static void addPlaces(
            long waiterOffset, ByteBuffer pointers, PointerSearch search, long id, List<Place> places) {
        for (int monitorAt = 0; monitorAt + Long.BYTES <= pointers.limit(); monitorAt += Long.BYTES) {
            ByteBuffer monitor = search.at(pointers.getLong(monitorAt), MONITOR_SEARCH_BYTES);
            for (int idAt = 0; idAt + Long.BYTES <= monitor.limit(); idAt += Long.BYTES) {
                if (monitor.getLong(idAt) == id) {
                    places.add(new Place(waiterOffset, monitorAt, idAt));
                }
            }
        }
    }

    /** Its thread id, or 0. */
    public long previousOwner(Thread virtual) throws Throwable {
        long waiter = (long) getLong.invokeExact((Object) virtual, place.waiterOffset);
        long monitor = waiter == 0 ? 0 : memory.word(waiter + place.monitorOffset);
        long id = monitor == 0 ? 0 : memory.word(monitor + place.ownerOffset);
        // If the thread has got the monitor meanwhile, that memory may be another's.
        return (long) getLong.invokeExact((Object) virtual, place.waiterOffset) == waiter ? id : 0;
    }
}
