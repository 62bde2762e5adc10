package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells a thread that listens on a connection, as a subscriber or a client's reader does, from one that waits for the rest of
 * an answer. The kernel sees no difference, but a listener keeps at it, asks for nothing, and does little else.
 */
final class Listeners {
    private final RecordingModel model;
    private final Map<RecordedThread, Boolean> listens = new HashMap<>();

    Listeners(RecordingModel model) {
        this.model = model;
    }

    /** True as well for a total of such waits, whose threads are not known. */
    boolean onlyListened(StallTime time) {
        return time.activity().detail() == WaitDetail.MORE_DATA
                && !(time instanceof Stall stall
                        && (model.requests().overlap(stall.thread(), stall)
                                || !listens.computeIfAbsent(stall.thread(), this::listens)));
    }

    private boolean listens(RecordedThread thread) {
        Interval recording = model.coverage();
        List<Stall> stalls = model.stalls(thread, recording).stream()
                .filter(stall -> stall.activity().detail() == WaitDetail.MORE_DATA)
                .toList();
        if (stalls.isEmpty()) {
            return true;
        }
        Stall last = stalls.get(stalls.size() - 1);
        Interval since = new Interval.Span(
                stalls.get(0).start(), Math.max(last.end(), model.waitTotals().end(thread)));
        long counted = model.waitTotals().periods(thread, since).stream()
                .flatMap(period -> period.totals().stream())
                .filter(total -> total.kind().detail() == WaitDetail.MORE_DATA)
                .mapToLong(WaitTotal::nanos)
                .sum();
        long answers = model.listedWaits().during(thread, since).stream()
                .filter(wait -> wait.kind().cause().equals(CauseId.SOCKET)
                        && wait.kind().detail() == null)
                .count();
        return (stalls.size() > 1 || last.unfinished())
                && 2 * answers < stalls.size()
                && 2 * Math.max(counted, stalls.stream().mapToLong(Stall::nanos).sum()) > since.nanos();
    }
}
