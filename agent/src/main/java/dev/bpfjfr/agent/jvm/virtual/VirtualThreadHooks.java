package dev.bpfjfr.agent.jvm.virtual;

import dev.bpfjfr.agent.jvm.hooks.Accessor;
import dev.bpfjfr.agent.jvm.hooks.Hooks;
import dev.bpfjfr.agent.jvm.threads.TimedThreads;
import dev.bpfjfr.agent.jvm.threads.VirtualWait;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where the JDK mounts, parks and wakes a virtual thread. */
public final class VirtualThreadHooks {
    /** It is loaded as the first virtual thread is made. Its outer class will not do: retransforming VirtualThread needs that. */
    public static final String FIRST_USE = "java.lang.VirtualThread$VThreadContinuation$1";

    private static final String VIRTUAL_THREAD = "java.lang.VirtualThread";

    private final VirtualThreadTracker tracker;
    private final Accessor state;

    /** Null before JDK 24. */
    private final @Nullable Accessor timeout;

    private final int started;
    private final int parking;
    private final int timedParking;
    private final int blocking;
    private final int waiting;
    private final int timedWaiting;

    /** Adds them to {@code hooks}. */
    public VirtualThreadHooks(
            Hooks hooks,
            TimedThreads threads,
            VirtualThreadList list,
            MonitorReleasers releasers,
            long stackIntervalNanos)
            throws ReflectiveOperationException {
        tracker = new VirtualThreadTracker(threads, list, new SocketPeers(hooks), releasers, stackIntervalNanos);
        Class<?> type = Class.forName(VIRTUAL_THREAD, false, null);
        Hooks.InClass thread = hooks.in(VIRTUAL_THREAD);
        Set<String> members = thread.members();
        state = thread.numberField("state").prepare(type);
        timeout = members.contains("timeout") ? thread.numberField("timeout").prepare(type) : null;
        started = thread.constant("STARTED");
        parking = thread.constant("PARKING");
        timedParking = members.contains("TIMED_PARKING") ? thread.constant("TIMED_PARKING") : -1;
        boolean unmountsForMonitors = members.contains("unblock");
        blocking = unmountsForMonitors ? thread.constant("BLOCKING") : -1;
        waiting = unmountsForMonitors ? thread.constant("WAITING") : -1;
        timedWaiting = unmountsForMonitors ? thread.constant("TIMED_WAITING") : -1;

        thread.beforeCall("runContinuation", "mount", (self, none) -> tracker.mounting((Thread) self))
                .onEntry("afterYield", (self, none) -> unmounted((Thread) self))
                .onEntry("afterDone(Z)", (self, none) -> tracker.ended((Thread) self))
                .onReturn("park", (self, none) -> tracker.resumed((Thread) self))
                .onReturn("parkNanos", (self, none) -> tracker.resumed((Thread) self));
        // Its variants, such as lazySubmitRunContinuation, differ from one JDK to the next.
        Stream.concat(
                        Stream.of("submitRunContinuation"),
                        members.stream().filter(name -> name.contains("SubmitRunContinuation")))
                .forEach(name -> thread.onEntry(
                        name, (self, none) -> tracker.submitted((Thread) self, state.getNumber(self) == started)));
        if (unmountsForMonitors) {
            thread.onEntry("unblock", (self, none) -> tracker.unblocking((Thread) self));
        }
        hooks.in("sun.nio.ch.NioSocketImpl")
                .onEntry("park(Ljava/io/FileDescriptor;IJ)", (self, none) -> tracker.waitingFor(self))
                .onExit("park(Ljava/io/FileDescriptor;IJ)", (self, none) -> tracker.waitingFor(null));
        for (String channel : List.of("sun.nio.ch.SelChImpl", "sun.nio.ch.DatagramChannelImpl")) {
            hooks.in(channel)
                    .onEntry("park(IJ)", (self, none) -> tracker.waitingFor(self))
                    .onExit("park(IJ)", (self, none) -> tracker.waitingFor(null));
        }
    }

    private void unmounted(Thread thread) throws Throwable {
        long now = state.getNumber(thread);
        if (now == parking) {
            tracker.unmounted(thread, VirtualWait.PARK, 0);
        } else if (now == timedParking) {
            tracker.unmounted(thread, VirtualWait.PARK, timeout == null ? -1 : timeout.getNumber(thread));
        } else if (now == blocking) {
            tracker.unmounted(thread, VirtualWait.MONITOR_ENTER, 0);
        } else {
            tracker.unmounted(thread, now == waiting || now == timedWaiting ? VirtualWait.MONITOR_WAIT : null, 0);
        }
    }
}
