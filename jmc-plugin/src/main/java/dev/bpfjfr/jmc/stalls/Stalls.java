package dev.bpfjfr.jmc.stalls;

import dev.bpfjfr.jmc.RecordedThread;
import dev.bpfjfr.jmc.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.openjdk.jmc.common.item.IItemCollection;

/** The stalls of the application's threads and the JVM's. The agent's own hold nobody up, and are left out. */
public final class Stalls {
    /** Each chunk has its own clock, so the pieces of a stall do not meet exactly. */
    private static final long SEAM_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final IItemCollection events;
    private final Map<Cause, List<Stall>> byCause = new EnumMap<>(Cause.class);

    public Stalls(IItemCollection events) {
        this.events = events;
    }

    /** In no particular order, waits for work included. */
    public Stream<Stall> all() {
        return Arrays.stream(Cause.values()).map(this::of).flatMap(List::stream);
    }

    /** In no particular order, waits for work included. */
    public List<Stall> of(Cause cause) {
        return byCause.computeIfAbsent(cause, this::read);
    }

    private List<Stall> read(Cause cause) {
        List<Stall> whole = new ArrayList<>();
        List<Stall> pieces = new ArrayList<>();
        Row.of(events, cause.type()).forEach(event -> {
            RecordedThread thread = event.thread();
            if (thread != null && !thread.belongsToAgent()) {
                long start = event.startTime();
                long earlier = event.numberOr("earlierTime", 0);
                Stall stall = new Stall(
                        cause, thread, start, start + event.duration(), event, earlier, event.flag("inProgress"));
                (stall.unfinished() || earlier > 0 ? pieces : whole).add(stall);
            }
        });
        whole.addAll(join(pieces));
        return whole;
    }

    private static List<Stall> join(List<Stall> pieces) {
        pieces.sort(Comparator.comparingLong(Stall::start));
        List<Stall> joined = new ArrayList<>();
        Map<RecordedThread, Stall> latest = new HashMap<>();
        for (Stall piece : pieces) {
            Stall before = latest.put(piece.thread(), piece);
            if (before == null) {
                continue;
            }
            if (before.unfinished() && piece.earlierTime() > 0 && piece.start() - before.end() < SEAM_NANOS) {
                latest.put(piece.thread(), before.followedBy(piece));
            } else {
                joined.add(before);
            }
        }
        joined.addAll(latest.values());
        return joined;
    }
}
