package dev.bpfjfr.agent.jvm.threads;

import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import dev.bpfjfr.protocol.waits.WaitTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The waits of a span, by kind. They are named only when they are written, so adding one allocates nothing once there is room. */
final class WaitSums implements WaitTable.Changes {
    private static final int FIRST_CAPACITY = 4;
    private static final int MAX_KINDS = 64;
    private static final int WORDS = 3;
    private static final int ESTIMATED = 1;

    /** For each kind: the kernel's table, the {@link WaitKind} of a source that samples, or the subject of a {@link VirtualWait}. */
    private @Nullable Object[] subjects = new Object[FIRST_CAPACITY];

    /** For each kind: its id or code, the count, and the time. */
    private long[] words = new long[FIRST_CAPACITY * WORDS];

    private int size;

    void clear() {
        Arrays.fill(subjects, 0, size, null);
        size = 0;
    }

    @Override
    public void add(WaitTable table, int id, long count, long nanos) {
        add((Object) table, id, count, nanos);
    }

    void add(WaitKind kind, boolean estimated, long count, long nanos) {
        add(kind, estimated ? ESTIMATED : 0, count, nanos);
    }

    void add(@Nullable Object subject, int code, long count, long nanos) {
        int i = 0;
        while (i < size && !(words[i * WORDS] == code && Objects.equals(subjects[i], subject))) {
            i++;
        }
        if (i == size) {
            int unknown = VirtualWait.UNKNOWN.code(0, false);
            if (size >= MAX_KINDS && (subject != null || code != unknown)) {
                add((Object) null, unknown, count, nanos);
                return;
            } else if (size == subjects.length) {
                words = Arrays.copyOf(words, 2 * size * WORDS);
                subjects = Arrays.copyOf(subjects, 2 * size);
            }
            subjects[i] = subject;
            words[i * WORDS] = code;
            words[i * WORDS + 1] = 0;
            words[i * WORDS + 2] = 0;
            size++;
        }
        words[i * WORDS + 1] += count;
        words[i * WORDS + 2] += nanos;
    }

    void addAll(WaitSums other) {
        for (int i = 0; i < other.size; i++) {
            add(
                    other.subjects[i],
                    (int) other.words[i * WORDS],
                    other.words[i * WORDS + 1],
                    other.words[i * WORDS + 2]);
        }
    }

    List<WaitTotal> totals() {
        List<WaitTotal> totals = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            int code = (int) words[i * WORDS];
            Object subject = subjects[i];
            WaitKind kind = subject instanceof WaitKind sampled
                    ? sampled
                    : subject instanceof WaitTable table ? table.kind(code) : VirtualWait.kind(subject, code);
            boolean estimated = subject instanceof WaitKind && code == ESTIMATED;
            new WaitTotal(kind, words[i * WORDS + 1], words[i * WORDS + 2], estimated).addTo(totals);
        }
        return WaitTotal.ranked(totals);
    }
}
