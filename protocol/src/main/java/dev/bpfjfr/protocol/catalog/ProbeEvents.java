package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Shape;
import dev.bpfjfr.protocol.layout.Unit;
import java.util.List;
import java.util.stream.IntStream;

/** The event types of probes, counters and users' objects, apart from those that are named after a tracepoint or a map. */
public final class ProbeEvents {
    public static final Field PROBE_NAME = probeName("");
    public static final List<Field> ARGUMENTS = IntStream.range(0, 6)
            .mapToObj(i ->
                    Field.number("arg" + i, "Argument " + i, "Absent if the probe is known to have fewer", Unit.NONE))
            .toList();
    public static final Field RETURN_VALUE =
            Field.number("returnValue", "Return Value", "Absent if there is none", Unit.NONE);
    public static final Field KERNEL_STACK = CommonFields.KERNEL_STACK.describedAs(
            "One frame a line, innermost first. Only a sample that was taken in the kernel has one");

    public static final Layout PROBE = probe("");
    public static final Layout CALL = call("");

    public static final Field COUNTER_NAME = Field.text("counter", "Counter", "As the options name it");
    public static final Field COUNTER_VALUE = Field.number(
            "value", "Value", "Since the agent started, scaled up if the counter took turns on the PMU", Unit.NONE);
    public static final Field COUNTER_CHANGE = Field.number("change", "Change", "Since the last such event", Unit.NONE);
    public static final Layout COUNTER = Layout.of(
                    "bpf.Counter", "Counter", "A counter, summed over the JVM's threads", "BPF", "Counters")
            .add(COUNTER_NAME, COUNTER_VALUE, COUNTER_CHANGE)
            .build(false);

    public static final Field MESSAGE = Field.text("message", "Message", "Without a final newline");
    public static final Layout PRINT = Layout.of(
                    "bpf.Print", "Print", "A BPF program called bpf_trace_printk", "BPF", "Objects")
            .add(MESSAGE)
            .build(true);

    public static final Field OBJECT = Field.text("object", "Object", "The object's name");
    public static final Field MAP = Field.text("map", "Map", "The map's name, or the section of a global");
    public static final Field KEY = Field.text("key", "Key", "Text, a number or JSON, by its type; a global's name");
    public static final Field VALUE =
            Field.text("value", "Value", "Text, a number or JSON, by its type; a list for a per-CPU map");
    public static final Layout MAP_ENTRY = Layout.of(
                    "bpf.MapEntry",
                    "Map Entry",
                    "An entry in a loaded object's map, as the chunk ended",
                    "BPF",
                    "Objects")
            .add(OBJECT, MAP, KEY, VALUE)
            .build(false);

    private ProbeEvents() {}

    /** {@link #PROBE}, for the records of one probe. They need not repeat its name. */
    public static Layout probe(String name) {
        return hit("bpf.Probe", "Probe", "A probe fired", name);
    }

    /** {@link #CALL}, for the records of one probe. See {@link CounterFields} for the fields that options add. */
    public static Layout call(String name) {
        return hit("bpf.Call", "Call", "A system call or function, from entry to return", name);
    }

    private static Layout hit(String type, String label, String description, String probe) {
        return Layout.of(type, label, description, "BPF", "Probes")
                .add(probeName(probe))
                .add(ARGUMENTS)
                .add(RETURN_VALUE, CommonFields.COPIED_JAVA_STACK, KERNEL_STACK)
                .build(true);
    }

    private static Field probeName(String value) {
        return new Field(
                "probe",
                "Probe",
                "As probe= spells it, with any pattern filled in",
                0,
                new Shape.Constant(value),
                Unit.NONE);
    }
}
