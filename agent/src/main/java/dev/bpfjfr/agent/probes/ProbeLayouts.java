package dev.bpfjfr.agent.probes;

import dev.bpfjfr.agent.counters.CounterFields;
import dev.bpfjfr.layout.Field;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.Names;
import dev.bpfjfr.layout.Shape;
import dev.bpfjfr.layout.Unit;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.btf.Signature;
import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.linux.probe.TracepointFormat;
import java.util.List;

/** The event types of {@code probe=}. Offsets mirror the structs in {@code probe.h} and {@code call.bpf.c}. */
public final class ProbeLayouts {
    static final int HEADER_BYTES = 16;
    static final int TID_AT = 8;
    static final int TARGET_AT = 12;
    static final int DURATION_AT = 72;

    /** A tracepoint's record starts inside the header, whose second half replaces its common fields. */
    static final int TRACEPOINT_AT = 8;

    private ProbeLayouts() {}

    static Layout point(Probe probe) {
        return hit("bpf.Probe", "Probe", "A probe fired", probe.toString()).build(true);
    }

    static Layout call(String probe, List<CounterSpec> counters) throws BpfException {
        Layout.Builder layout = hit("bpf.Call", "Call", "A system call or function, from entry to return", probe)
                .skip(Long.BYTES);
        return CounterFields.build(layout, "bpf.Call", counters);
    }

    private static Layout.Builder hit(String name, String label, String description, String probe) {
        Layout.Builder layout = Layout.of(name, label, description, "BPF", "Probes")
                .add(
                        "probe",
                        "Probe",
                        "As probe= spells it, with any pattern filled in",
                        new Shape.Constant(probe),
                        Unit.NONE)
                .skip(HEADER_BYTES);
        for (int i = 0; i < Signature.MAX_ARGUMENTS; i++) {
            layout.number("arg" + i, "Argument " + i, "Absent if the probe is known to have fewer", Unit.NONE);
        }
        return layout.number("returnValue", "Return Value", "Absent if there is none", Unit.NONE);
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
                    .toList();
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
