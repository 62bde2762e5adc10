package dev.bpfjfr.collector.stalls;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.linux.BpfException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Holds the longest stalls of a period, and omits the others. The kernel has left out most of those already. Records
 * wait undecoded in buffers that are used again, so a stall that loses its place allocates nothing.
 */
final class StallSelection {
    /** What becomes of a stall. {@code decoded}, if there is one, is the part of the record that no event holds yet. */
    interface Outcome {
        /** Returns the size of its event. */
        int write(ByteBuffer record, @Nullable Stall decoded) throws BpfException;

        void omit(ByteBuffer record, int base, @Nullable Stall decoded) throws BpfException;
    }

    /** See {@link WritingBudget#allowsStall}. */
    interface Limit {
        boolean allows(int written, long bytes);
    }

    private static final class Candidate {
        final ByteBuffer record;
        long nanos;

        @Nullable
        Stall decoded;

        Candidate(int recordBytes) {
            record = ByteBuffer.allocate(recordBytes).order(LITTLE_ENDIAN);
        }
    }

    private final PriorityQueue<Candidate> held = new PriorityQueue<>(Comparator.comparingLong(each -> each.nanos));
    private final Deque<Candidate> spare = new ArrayDeque<>();
    private final int recordBytes;
    private final Limit limit;
    private final Outcome outcome;
    private int maxCount;

    StallSelection(int recordBytes, int maxCount, Limit limit, Outcome outcome) {
        this.recordBytes = recordBytes;
        this.maxCount = maxCount;
        this.limit = limit;
        this.outcome = outcome;
    }

    /** @param nanos the stall's whole length, even if an earlier event holds some of it */
    void offer(ByteBuffer data, int base, long nanos, @Nullable Stall decoded) throws BpfException {
        if (held.size() >= maxCount) {
            if (nanos <= held.element().nanos) {
                outcome.omit(data, base, decoded);
                return;
            }
            Candidate shortest = held.remove();
            spare.push(shortest);
            outcome.omit(shortest.record, 0, shortest.decoded);
        }
        Candidate candidate = spare.isEmpty() ? new Candidate(recordBytes) : spare.pop();
        candidate.record.put(0, data, base, recordBytes);
        candidate.nanos = nanos;
        candidate.decoded = decoded;
        held.add(candidate);
    }

    int count() {
        return held.size();
    }

    int maxCount() {
        return maxCount;
    }

    /** Writes them longest first. */
    void endPeriod(int nextMaxCount) throws BpfException {
        maxCount = nextMaxCount;
        List<Candidate> ascending = new ArrayList<>(held.size());
        while (!held.isEmpty()) {
            ascending.add(held.remove());
        }
        spare.addAll(ascending);
        int left = ascending.size();
        long bytes = 0;
        while (left > 0 && limit.allows(ascending.size() - left, bytes)) {
            Candidate longest = ascending.get(--left);
            bytes += outcome.write(longest.record, longest.decoded);
        }
        for (Candidate shorter : ascending.subList(0, left)) {
            outcome.omit(shorter.record, 0, shorter.decoded);
        }
    }
}
