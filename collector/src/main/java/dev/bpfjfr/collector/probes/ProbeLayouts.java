package dev.bpfjfr.collector.probes;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.linux.probe.TracepointFormat;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.ProbeEvents;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Names;
import dev.bpfjfr.protocol.layout.Shape;
import dev.bpfjfr.protocol.layout.Unit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Ties the event types of {@code probe=} to the records of its BPF programs, which are passed on without a copy. */
public final class ProbeLayouts {
    private ProbeLayouts() {}

    static Layout point(Probe probe, CTypes types) {
        return place(ProbeEvents.probe(probe.toString()), types.struct("hit"), List.of());
    }

    /** @param call the event type, which already has its fields for counters */
    static Layout call(Layout call, CTypes types) {
        CMember record = types.struct("call");
        return place(call, record.member("hit"), record.member("counters").elements());
    }

    private static Layout place(Layout layout, CMember hit, List<CMember> counters) {
        Map<String, CMember> members = new HashMap<>();
        members.put(ProbeEvents.PROBE_NAME.name(), hit);
        members.put(ProbeEvents.RETURN_VALUE.name(), hit.member("result"));
        members.put(CommonFields.JAVA_STACK.name(), hit.member("header").member("java_stack"));
        members.put(CommonFields.KERNEL_STACK.name(), hit.member("kernel_stack"));
        List<CMember> arguments = hit.member("arguments").elements();
        for (int i = 0; i < arguments.size(); i++) {
            members.put(ProbeEvents.ARGUMENTS.get(i).name(), arguments.get(i));
        }
        List<Field> counterFields =
                layout.fields().subList(members.size(), layout.fields().size());
        for (int i = 0; i < counterFields.size(); i++) {
            members.put(counterFields.get(i).name(), counters.get(i));
        }
        return layout.withOffsets(
                field -> requireNonNull(members.get(field.name())).offset());
    }

    /** Where in a record the offsets of a tracepoint's format count from. The copy starts after its common fields. */
    static int tracepointOrigin(CTypes types) {
        return types.struct("copy").member("fields").offset()
                - types.enumeration("tracepoint_limit").value("COMMON_FIELDS");
    }

    public static Layout tracepoint(String tracepoint, TracepointFormat format) throws BpfException {
        String[] parts = tracepoint.split(":", 2);
        try {
            List<Field> fields = format.members().stream()
                    .map(member -> new Field(
                            Names.field(member.name()),
                            member.name(),
                            member.type(),
                            member.offset() * Byte.SIZE,
                            shape(member),
                            member.kind() == TracepointFormat.Kind.POINTER ? Unit.ADDRESS : Unit.NONE))
                    .collect(Collectors.toCollection(ArrayList::new));
            if (fields.size() < Layout.MAX_FIELDS
                    && fields.stream().noneMatch(field -> field.name().equals(CommonFields.JAVA_STACK.name()))) {
                // The header's last member lies where the common fields would.
                fields.add(CommonFields.COPIED_JAVA_STACK);
            }
            return new Layout(
                    Names.type("bpf", "tracepoint", parts[0], parts[1]),
                    parts[1],
                    "The kernel's tracepoint " + tracepoint,
                    List.of("BPF", "Tracepoints", parts[0]),
                    true,
                    fields);
        } catch (IllegalArgumentException e) {
            throw new BpfException(
                    "define an event type for " + tracepoint,
                    String.valueOf(e.getMessage()),
                    "Use rawtracepoint:" + parts[1] + ".");
        }
    }

    private static Shape shape(TracepointFormat.Member member) {
        boolean inline = member.storage() == TracepointFormat.Storage.INLINE;
        int bytes = inline ? member.size() : 0;
        Shape.Int number = new Shape.Int(member.elementSize() * Byte.SIZE, member.signed());
        Shape shape = switch (member.kind()) {
            case NUMBER -> number;
            case BOOL -> new Shape.Bool(number.bits());
            case POINTER -> Shape.U64;
            case TEXT -> new Shape.Chars(bytes);
            case ARRAY -> new Shape.Array(number, bytes / member.elementSize());
        };
        return inline ? shape : new Shape.Located(shape, member.storage() == TracepointFormat.Storage.FROM_MEMBER);
    }
}
