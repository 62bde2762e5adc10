package dev.bpfjfr.collector.stalls;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.ctypes.CEnum;
import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.Shape;
import dev.bpfjfr.protocol.waits.SubjectReader;
import dev.bpfjfr.protocol.waits.WaitKindReader;
import dev.bpfjfr.protocol.waits.WaitLayout;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code struct stall}. A field of a cause comes from the member of its name, in the cause's payload or else in
 * the header, and the subject comes from the record's text. Only a field that needs translating is named here.
 */
final class StallDecoder {
    private interface ValueReader {
        @Nullable
        Object read(ByteBuffer data, int base);
    }

    private final int jvmPid;
    private final int bytes;
    private final CMember cause;
    private final CMember tid;
    private final CMember threadName;
    private final CMember start;
    private final CMember end;
    private final CMember inProgress;
    private final CMember stackCopy;
    private final CMember stackValidFrom;
    private final CMember stackValidUntil;
    private final CMember mayBeOverHigh;
    private final CMember frameCount;
    private final List<CMember> frames;
    private final Map<Integer, StallCause> causes;
    private final Map<StallCause, Map<Field, ValueReader>> payloads = new EnumMap<>(StallCause.class);

    /** @param jvmPid in the JVM's own PID namespace */
    StallDecoder(CTypes types, WaitLayout layout, int jvmPid) {
        this.jvmPid = jvmPid;
        CMember stall = types.struct("stall");
        CMember header = stall.member("header");
        bytes = stall.size();
        cause = header.member("cause");
        tid = header.member("tid");
        threadName = header.member("thread_name");
        start = header.member("start_ns");
        end = header.member("end_ns");
        inProgress = header.member("in_progress");
        stackCopy = header.member("java_stack");
        stackValidFrom = header.member("stack_valid_from_ns");
        stackValidUntil = header.member("stack_valid_until_ns");
        mayBeOverHigh = header.member("may_be_over_high");
        frameCount = header.member("frame_count");
        frames = stall.member("kernel_stack").elements();
        causes = cause.asEnum().matching(StallCause.values());

        CMember union = stall.member("payload");
        SubjectReader subjects = new SubjectReader(layout);
        int subjectAt = stall.member("subject").offset();
        ValueReader subject = (data, base) -> subjects.read(data, base + subjectAt);
        Map<Field, ValueReader> translated = new HashMap<>(culprit(union.member("run_queue"), subject));
        CMember syscall = union.member("blocked").member("syscall");
        translated.put(Fields.SYSCALL, (data, base) -> layout.syscall(syscall.readInt(data, base)));
        translated.putAll(longestSleep(header, new WaitKindReader(layout)));
        translated.put(Fields.RECLAIM_KIND, reclaimKind(union.member("reclaim").member("kind")));
        translated.put(Fields.STOP_KIND, stopKind(union.member("stopped").member("kind")));
        for (StallCause each : StallCause.values()) {
            CMember payload = union.find(each.name().toLowerCase(Locale.ROOT));
            Map<Field, ValueReader> readers = new HashMap<>();
            for (Field field : each.payload()) {
                ValueReader reader = translated.get(field);
                if (reader == null) {
                    reader = field.equals(each.subject()) ? subject : byName(field, payload, header);
                }
                readers.put(field, reader);
            }
            payloads.put(each, readers);
        }
    }

    private static ValueReader byName(Field field, @Nullable CMember payload, CMember header) {
        String name = field.name().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
        CMember own = payload == null ? null : payload.find(name);
        CMember member = own != null ? own : header.member(name);
        if (field.shape() instanceof Shape.Text) {
            return member::readText;
        }
        return field.shape() instanceof Shape.Bool ? (data, base) -> member.read(data, base) != 0 : member::read;
    }

    /** All of these are absent if the CPU was mostly idle, or nothing is known of who had it. */
    private static Map<Field, ValueReader> culprit(CMember payload, ValueReader cgroup) {
        CMember culprit = payload.member("culprit");
        CMember hostPid = culprit.member("host_pid");
        CMember pid = culprit.member("pid");
        Map<Field, ValueReader> readers = new HashMap<>();
        readers.put(Fields.CULPRIT_NAME, culprit.member("name")::readText);
        readers.put(Fields.CULPRIT_TIME, payload.member("culprit_time")::read);
        readers.put(Fields.CULPRIT_PID, (data, base) -> pid.read(data, base) == 0 ? null : (Long) pid.read(data, base));
        readers.put(Fields.CULPRIT_HOST_PID, hostPid::read);
        readers.put(Fields.CULPRIT_CGROUP, cgroup);
        readers.replaceAll(
                (field, reader) -> (data, base) -> hostPid.read(data, base) == 0 ? null : reader.read(data, base));
        return readers;
    }

    private static Map<Field, ValueReader> longestSleep(CMember header, WaitKindReader kinds) {
        int at = header.member("wait").offset();
        CMember holderPid = header.member("holder").member("host_pid");
        CMember holder = header.member("holder").member("name");
        return Map.of(
                Fields.CAUSE,
                        (data, base) ->
                                kinds.read(data, base + at, null).cause().id(),
                Fields.DETAIL, (data, base) -> kinds.read(data, base + at, null).detailId(),
                Fields.TIMED_OUT,
                        (data, base) -> kinds.read(data, base + at, null).timedOut(),
                Fields.HOLDER, (data, base) -> holderPid.read(data, base) == 0 ? null : holder.readText(data, base));
    }

    private static ValueReader stopKind(CMember kind) {
        CEnum kinds = kind.asEnum();
        Map<Integer, String> names = Map.of(
                kinds.value("BY_SIGNAL"), "signal",
                kinds.value("BY_TRACER"), "debugger",
                kinds.value("BY_FREEZER"), "cgroup freezer");
        return (data, base) -> names.get(kind.readInt(data, base));
    }

    private static ValueReader reclaimKind(CMember kind) {
        CEnum kinds = kind.asEnum();
        Map<Integer, String> names = Map.of(
                kinds.value("DIRECT_RECLAIM"), "direct reclaim",
                kinds.value("CGROUP_RECLAIM"), "cgroup reclaim",
                kinds.value("NODE_RECLAIM"), "node reclaim",
                kinds.value("COMPACTION"), "compaction");
        return (data, base) -> names.get(kind.readInt(data, base));
    }

    /** The size of a record. */
    int bytes() {
        return bytes;
    }

    StallCause cause(ByteBuffer data, int base) {
        return requireNonNull(causes.get(cause.readInt(data, base)));
    }

    int tid(ByteBuffer data, int base) {
        return tid.readInt(data, base);
    }

    long start(ByteBuffer data, int base) {
        return start.read(data, base);
    }

    long nanos(ByteBuffer data, int base) {
        return end.read(data, base) - start.read(data, base);
    }

    /** Whether only its kernel stack tells the stall's cause. */
    boolean mayBeOverHigh(ByteBuffer data, int base) {
        return mayBeOverHigh.read(data, base) != 0;
    }

    Stall decode(ByteBuffer data, int base) {
        StallCause found = cause(data, base);
        Map<Field, Object> payload = new HashMap<>();
        requireNonNull(payloads.get(found)).forEach((field, reader) -> {
            Object value = reader.read(data, base);
            if (value != null) {
                payload.put(field, value);
            }
        });
        long[] stack = new long[frameCount.readInt(data, base)];
        for (int i = 0; i < stack.length; i++) {
            stack[i] = frames.get(i).read(data, base);
        }
        return new Stall(
                found,
                new OsThread(tid.readInt(data, base), jvmPid, threadName.readText(data, base)),
                start.read(data, base),
                end.read(data, base),
                0,
                inProgress.read(data, base) != 0,
                stackCopy.read(data, base),
                stackValidFrom.read(data, base),
                stackValidUntil.read(data, base),
                LongBuffer.wrap(stack),
                payload);
    }
}
