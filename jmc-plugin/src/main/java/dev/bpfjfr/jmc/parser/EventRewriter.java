package dev.bpfjfr.jmc.parser;

import dev.bpfjfr.protocol.catalog.Catalog;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.ProbeEvents;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.unit.ContentType;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.LinearKindOfQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.parser.ValueField;

/** Rewrites the events of one type in one chunk. */
final class EventRewriter {
    private static final List<String> OWN_TYPES =
            List.of(ProgramEvents.SAMPLE.name(), ProbeEvents.PROBE.name(), ProbeEvents.CALL.name());

    private final List<ValueField> fields;
    private final List<Consumer<@Nullable Object[]>> steps = new ArrayList<>();
    private final @Nullable Object[] event;

    EventRewriter(String type, List<ValueField> recorded, StackTraces stacks) {
        fields = new ArrayList<>(recorded);
        Layout known = Catalog.types().stream()
                .filter(each -> each.name().equals(type))
                .findFirst()
                .orElse(null);
        if (known != null) {
            Declarations.fieldsOf(known).stream()
                    .filter(field -> recorded.stream()
                            .noneMatch(other -> other.getIdentifier().equals(field.getIdentifier())))
                    .forEach(fields::add);
        }
        for (int i = 0; i < fields.size(); i++) {
            if (Counts.includes(type, fields.get(i).getIdentifier())) {
                makeQuantity(i);
            }
            markAbsent(i);
        }
        restoreThread();
        if (known != null) {
            addFields(known);
        }
        // In a user's own record, these names could mean anything. The agent's field has a label of its own.
        int java = indexOf(CommonFields.JAVA_STACK.name(), UnitLookup.PLAIN_TEXT);
        boolean isOwnType = type.startsWith(KernelEvents.PREFIX) || OWN_TYPES.contains(type);
        joinStacks(
                stacks,
                isOwnType ? indexOf(CommonFields.KERNEL_STACK.name(), UnitLookup.PLAIN_TEXT) : -1,
                java >= 0 && (isOwnType || fields.get(java).getName().equals(CommonFields.JAVA_STACK.label()))
                        ? java
                        : -1);
        if (type.startsWith(KernelEvents.PREFIX)
                && indexOf(CommonFields.KERNEL_STACK.name(), UnitLookup.PLAIN_TEXT) >= 0) {
            addWeight();
        }
        if (MainCauses.areOf(type)) {
            add(AddedFields.MAIN_CAUSE, UnitLookup.PLAIN_TEXT);
        }
        event = new Object[fields.size()];
    }

    List<ValueField> fields() {
        return fields;
    }

    /** The result is reused, as the parser's own array is. */
    @Nullable
    Object[] apply(Object[] recorded) {
        System.arraycopy(recorded, 0, event, 0, recorded.length);
        for (Consumer<@Nullable Object[]> step : steps) {
            step.accept(event);
        }
        return event;
    }

    private int add(Field field, ContentType<?> type) {
        fields.add(new ValueField(field.name(), field.label(), field.description(), type));
        return fields.size() - 1;
    }

    private void addFields(Layout type) {
        JmcEvent view = JmcEvent.withFields(type.name(), fields);
        for (AddedFields.Added added : AddedFields.texts(type)) {
            int index = add(added.field(), UnitLookup.PLAIN_TEXT);
            steps.add(values -> values[index] = added.value().apply(view.of(at -> values[at])));
        }
        for (Field summed : AddedFields.summed(type)) {
            IQuantity zero = (summed.unit() == Unit.NONE ? UnitLookup.NUMBER_UNITY : UnitLookup.NANOSECOND).quantity(0);
            int source = indexOf(summed.name(), zero.getType());
            int index = add(AddedFields.summable(summed), zero.getType());
            steps.add(values -> values[index] = source < 0 || values[source] == null ? zero : values[source]);
        }
    }

    private void makeQuantity(int index) {
        ValueField raw = fields.get(index);

        fields.set(index, new ValueField(raw.getIdentifier(), raw.getName(), raw.getDescription(), UnitLookup.NUMBER));
        steps.add(values -> {
            if (values[index] instanceof Long number) {
                values[index] = UnitLookup.NUMBER_UNITY.quantity(number.longValue());
            }
        });
    }

    /** JMC would show the MIN_VALUE of an absent number, and add it to totals. It shows null as an empty cell. */
    private void markAbsent(int index) {
        ValueField field = fields.get(index);
        if (field.getContentType() instanceof LinearKindOfQuantity && !field.matches(JfrAttributes.DURATION)) {
            steps.add(values -> {
                if (values[index] instanceof IQuantity quantity
                        && (quantity.longValue() == Long.MIN_VALUE || quantity.longValue() == Integer.MIN_VALUE)) {
                    values[index] = null;
                }
            });
        } else if (UnitLookup.RAW_NUMBER.equals(field.getContentType())) {
            steps.add(values -> {
                if (values[index] instanceof Long number && number == Long.MIN_VALUE) {
                    values[index] = null;
                }
            });
        }
    }

    /** Where the agent could not set {@code eventThread}, that names the agent's own thread. */
    private void restoreThread() {
        int relay = indexOf("eventThread", UnitLookup.THREAD);
        int cause = indexOf(CommonFields.JAVA_THREAD, UnitLookup.THREAD);
        if (relay >= 0 && cause >= 0) {
            steps.add(values -> values[relay] = values[cause]);
        }
    }

    /** Takes the fields' indexes, which are -1 for one that the type lacks. */
    private void joinStacks(StackTraces stacks, int kernel, int java) {
        if (kernel < 0 && java < 0) {
            return;
        } else if (indexOf("stackTrace", UnitLookup.STACKTRACE) < 0) {
            fields.add(new ValueField(JfrAttributes.EVENT_STACKTRACE));
        }
        int trace = indexOf("stackTrace", UnitLookup.STACKTRACE);
        // A user's own record could have a member of that name.
        int subject = kernel < 0 ? -1 : indexOf(AddedFields.WAITED_FOR.name(), UnitLookup.PLAIN_TEXT);
        steps.add(values -> {
            StackTraces.Joined joined = stacks.join(
                    kernel < 0 ? null : (String) values[kernel],
                    subject < 0 ? null : (String) values[subject],
                    java < 0 ? null : (String) values[java]);
            values[trace] = joined.trace();
            // One copy of each text, for these are most of a recording's bytes.
            if (kernel >= 0) {
                values[kernel] = joined.kernel();
            }
            if (java >= 0) {
                values[java] = joined.java();
            }
        });
    }

    /** JMC's flame graph can weigh stacks by a number, but not by a time. */
    private void addWeight() {
        int duration = indexOf("duration", UnitLookup.TIMESPAN);
        int weight = fields.size();
        if (duration >= 0) {
            fields.add(new ValueField(
                    "stalledMicros",
                    "Microseconds Stalled",
                    "The duration, to weigh a flame graph by",
                    UnitLookup.NUMBER));
            steps.add(values -> values[weight] = values[duration] instanceof IQuantity time
                    ? UnitLookup.NUMBER_UNITY.quantity(time.clampedLongValueIn(UnitLookup.MICROSECOND))
                    : null);
        }
    }

    private int indexOf(String name, ContentType<?> type) {
        for (int i = 0; i < fields.size(); i++) {
            if (fields.get(i).getIdentifier().equals(name)
                    && fields.get(i).getContentType().equals(type)) {
                return i;
            }
        }
        return -1;
    }
}
