package dev.bpfjfr.it.apps;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import jdk.jfr.Event;
import jdk.jfr.Name;
import jdk.jfr.Recording;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/**
 * Writes events of the agent's types without the agent, for cases that are hard to plant: hostile names everywhere, and more
 * stalled threads than the page has lanes. It takes about three seconds.
 */
public final class MadeUp {
    /** Markup, a template, the separators of folded stacks and of JSON, a line break and a terminal's control code. */
    public static final String HOSTILE =
            "</script><img src=x onerror=\"document.title='owned'\">{{data}};\\\n\033[2J 17";

    public static final String BUSY = "http-nio-127.0.0.1-8080-exec-%03d-of-the-orders-connector-pool";
    public static final long EARLIER_NANOS = 4_000_000_000L;

    @StackTrace(false)
    abstract static class Stall extends Event {
        String javaStack;
        String kernelStack;

        @Timespan
        long earlierTime;
    }

    @Name("kernel.RunQueueWait")
    static final class Queued extends Stall {}

    @Name("kernel.Blocked")
    static final class Blocked extends Stall {
        String syscall;
        String cause;
        String target;
    }

    @Name("kernel.Request")
    @StackTrace(false)
    static final class Request extends Event {
        String name;
        String traceId;
    }

    @Name("kernel.RequestSummary")
    @StackTrace(false)
    static final class Summary extends Event {
        String name;
        String histogram;
    }

    @Name("bpf.Probe")
    @StackTrace(false)
    static final class Probe extends Event {
        String probe = "hardware:cache-misses" + HOSTILE;
        String javaStack = "acme.Cache.miss:7\nacme.Main.main:1";
    }

    @Name("bpf.Program")
    @StackTrace(false)
    static final class Program extends Event {
        int programId = 7;
        String programName = "program" + HOSTILE;
    }

    @Name("bpf.Feature")
    @StackTrace(false)
    static final class Feature extends Event {
        String feature = "stalls";
        boolean active = true;
    }

    private MadeUp() {}

    public static void main(String[] file) throws Exception {
        try (Recording recording = new Recording()) {
            recording.start();
            new Feature().commit();
            new Program().commit();
            Planted.start("syncer", MadeUp::finishLongSync).get();
            Planted.start(
                            "thread" + HOSTILE,
                            () -> serve(
                                    "GET /route" + HOSTILE, "peer" + HOSTILE, "acme.Frame" + HOSTILE + ".call:3", 300))
                    .get();
            List<FutureTask<?>> busy = IntStream.range(0, 120)
                    .<FutureTask<?>>mapToObj(i -> Planted.start(BUSY.formatted(i), MadeUp::queue))
                    .toList();
            for (FutureTask<?> thread : busy) {
                thread.get();
            }
            Planted.start("late", () -> serve("GET /late", "db:5432", "acme.OrderDao.lines:88", 1200))
                    .get();
            new Feature().commit();
            recording.dump(Path.of(file[0]));
        }
    }

    /** The last moment of a sync that began long before the recording. */
    private static void finishLongSync() throws Exception {
        Blocked sync = blocked("fsync", "file", "/srv/journal", "acme.Journal.sync:32");
        sync.earlierTime = EARLIER_NANOS;
        last(sync, 20);
    }

    private static Blocked blocked(String syscall, String cause, String target, String frame) {
        Blocked blocked = new Blocked();
        blocked.syscall = syscall;
        blocked.cause = cause;
        blocked.target = target;
        blocked.javaStack = frame + "\njava.lang.Thread.run:840";
        blocked.kernelStack = cause.equals("file") ? "io_schedule\nvfs_fsync" : "sk_wait_data\nsock_read_iter";
        return blocked;
    }

    private static void queue() throws Exception {
        last(new Queued(), 1000);
    }

    private static void serve(String name, String peer, String frame, long millis) throws Exception {
        Request request = new Request();
        request.name = name;
        request.traceId = "trace" + HOSTILE;
        request.begin();
        last(blocked("read", "socket", peer, frame), millis);
        new Probe().commit();
        request.commit();
        Summary summary = new Summary();
        summary.name = name;
        summary.histogram = "[[" + millis + "000000,1]]";
        summary.commit();
    }

    private static void last(Event event, long millis) throws InterruptedException {
        event.begin();
        Thread.sleep(millis);
        event.commit();
    }
}
