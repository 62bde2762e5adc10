package dev.bpfjfr.collector.stalls;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.layout.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Adds up the stalls of a period that get no event: those in the kernel's map, and those that the collector omits. */
final class OmittedStalls {
    /** For each cause, as many again as the kernel tells apart. The totals of further subjects are pooled. */
    private static final int MAX_SUBJECTS = 16;

    private static final long NO_SUBJECT = 0;
    private static final int SEVERAL_CULPRITS = 0;

    /** Similar stalls. The first describes them all. */
    static final class Total {
        final Stall first;
        final boolean sharesSubject;
        long count;
        long nanos;
        long culpritNanos;
        long cpuIdleNanos;
        private int culpritHash;

        Total(Stall first, boolean sharesSubject, int culpritHash) {
            this.first = first;
            this.sharesSubject = sharesSubject;
            this.culpritHash = culpritHash;
        }

        void add(Sums sums, int theirCulpritHash) {
            count += sums.count;
            nanos += sums.nanos;
            culpritNanos += sums.culpritNanos;
            cpuIdleNanos += sums.cpuIdleNanos;
            culpritHash = culpritHash == theirCulpritHash ? culpritHash : SEVERAL_CULPRITS;
        }

        boolean hasSeveralCulprits() {
            return culpritHash == SEVERAL_CULPRITS;
        }
    }

    private record Sums(long count, long nanos, long culpritNanos, long cpuIdleNanos) {
        static final Sums ZERO = new Sums(0, 0, 0, 0);

        Sums minus(Sums other) {
            return new Sums(
                    count - other.count,
                    nanos - other.nanos,
                    culpritNanos - other.culpritNanos,
                    cpuIdleNanos - other.cpuIdleNanos);
        }
    }

    private record Key(StallCause cause, int traits, long subject) {}

    private final Map<Key, Total> totals = new HashMap<>();
    private final Map<ByteBuffer, Sums> alreadyRead = new HashMap<>();
    private final StallDecoder decoder;
    private final StallWriter writer;
    private final CMember traits;
    private final CMember subjectHash;
    private final CMember culpritHash;
    private final CMember culpritTime;
    private final CMember cpuIdleTime;
    private final CMember sumOfCounts;
    private final CMember sumOfTimes;
    private final CMember sumOfCulpritTimes;
    private final CMember sumOfCpuIdleTimes;
    private final CMember keyPeriod;
    private final CMember keySubject;

    OmittedStalls(CTypes types, StallDecoder decoder, StallWriter writer) {
        this.decoder = decoder;
        this.writer = writer;
        CMember stall = types.struct("stall");
        traits = stall.member("header").member("traits");
        subjectHash = stall.member("header").member("subject_hash");
        culpritTime = stall.member("payload").member("run_queue").member("culprit_time");
        cpuIdleTime = stall.member("payload").member("run_queue").member("cpu_idle_time");
        culpritHash = stall.member("header").member("culprit_hash");
        sumOfCpuIdleTimes = stall.member("omitted").member("cpu_idle_time");
        sumOfCounts = stall.member("omitted").member("count");
        sumOfTimes = stall.member("omitted").member("time");
        sumOfCulpritTimes = stall.member("omitted").member("culprit_time");
        keyPeriod = types.struct("omitted_key").member("period");
        keySubject = types.struct("omitted_key").member("subject");
    }

    /** @param decoded see {@link StallSelection.Outcome} */
    void add(ByteBuffer data, int base, @Nullable Stall decoded) {
        StallCause cause = decoded == null ? decoder.cause(data, base) : decoded.cause();
        Key key = new Key(cause, traits.readInt(data, base), subjectHash.read(data, base));
        if (!totals.containsKey(key) && subjectsOf(cause) >= MAX_SUBJECTS) {
            key = new Key(cause, key.traits, NO_SUBJECT);
        }
        int culprit = culpritHash.readInt(data, base);
        Total total = totals.get(key);
        if (total == null) {
            total = new Total(
                    decoded == null ? decoder.decode(data, base) : decoded, key.subject != NO_SUBJECT, culprit);
            totals.put(key, total);
        }
        long nanos = decoded == null ? decoder.nanos(data, base) : decoded.nanos();
        long held = 0;
        long idle = 0;
        if (cause == StallCause.RUN_QUEUE) {
            held = decoded == null ? culpritTime.read(data, base) : nanosOf(decoded, Fields.CULPRIT_TIME);
            idle = decoded == null ? cpuIdleTime.read(data, base) : nanosOf(decoded, Fields.CPU_IDLE_TIME);
        }
        // A stall is counted with its first piece.
        int count = decoded == null || decoded.earlierNanos() == 0 ? 1 : 0;
        total.add(new Sums(count, nanos, Math.min(held, nanos), Math.min(idle, nanos)), culprit);
    }

    private long subjectsOf(StallCause cause) {
        return totals.keySet().stream().filter(key -> key.cause == cause).count();
    }

    private static long nanosOf(Stall stall, Field field) {
        return (Long) stall.payload().getOrDefault(field, 0L);
    }

    /**
     * Adds the kernel's totals of the periods before this one. A hook that began in a period can add to its totals just
     * after it has ended, so they are read once more a period later, and only then deleted.
     */
    void addFrom(MapAccess map, int period) throws BpfException {
        List<byte[]> keys = new ArrayList<>();
        for (byte[] key = map.nextKey(null); key != null; key = map.nextKey(key)) {
            keys.add(key);
        }
        for (byte[] bytes : keys) {
            ByteBuffer key = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
            int age = period - keyPeriod.readInt(key, 0);
            ByteBuffer value = age == 0 ? null : map.lookup(bytes);
            if (value == null) {
                continue;
            }
            Sums sums = new Sums(
                    sumOfCounts.read(value, 0),
                    sumOfTimes.read(value, 0),
                    sumOfCulpritTimes.read(value, 0),
                    sumOfCpuIdleTimes.read(value, 0));
            Sums more = sums.minus(alreadyRead.getOrDefault(key, Sums.ZERO));
            if (!more.equals(Sums.ZERO)) {
                Stall first = writer.withTrueCause(decoder.decode(value, 0));
                long subject = keySubject.read(key, 0);
                int culprit = culpritHash.readInt(value, 0);
                totals.computeIfAbsent(
                                new Key(first.cause(), traits.readInt(value, 0), subject),
                                unused -> new Total(first, subject != NO_SUBJECT, culprit))
                        .add(more, culprit);
            }
            if (age == 1) {
                alreadyRead.put(key, sums);
            } else {
                alreadyRead.remove(key);
                map.delete(bytes);
            }
        }
    }

    long count() {
        return totals.values().stream().mapToLong(total -> total.count).sum();
    }

    List<Total> endPeriod() {
        List<Total> ended = List.copyOf(totals.values());
        totals.clear();
        return ended;
    }
}
