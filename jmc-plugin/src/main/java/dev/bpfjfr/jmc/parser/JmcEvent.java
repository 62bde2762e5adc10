package dev.bpfjfr.jmc.parser;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.reader.Quantities;
import dev.bpfjfr.protocol.catalog.Catalog;
import dev.bpfjfr.protocol.catalog.CommonFields;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.IMCFrame;
import org.openjdk.jmc.common.IMCMethod;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.IMCThread;
import org.openjdk.jmc.common.IMCThreadGroup;
import org.openjdk.jmc.common.IMCType;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.common.util.LabeledIdentifier;
import org.openjdk.jmc.flightrecorder.parser.ValueField;

/** A view of JMC's values as an {@link Event}. One instance serves all events of a type, on one thread. */
public final class JmcEvent implements Event {
    private final String type;
    private final boolean fromAgent;
    private final Map<String, Integer> indexes = new LinkedHashMap<>();
    private final IdentityHashMap<IMCThread, RecordedThread> threads = new IdentityHashMap<>();
    private final IdentityHashMap<IMCStackTrace, String> stacks = new IdentityHashMap<>();
    private final String threadField;
    private IntFunction<@Nullable Object> values = index -> null;

    /** @param fields their identifiers, in the order of their indexes */
    public JmcEvent(String type, List<String> fields) {
        this.type = type;
        fromAgent = Catalog.isAgentType(type);
        for (int i = 0; i < fields.size(); i++) {
            indexes.put(fields.get(i), i);
        }
        // Where the agent could not set eventThread, that is the agent's own thread.
        threadField =
                fromAgent && indexes.containsKey(CommonFields.JAVA_THREAD) ? CommonFields.JAVA_THREAD : "eventThread";
    }

    static JmcEvent withFields(String type, List<ValueField> fields) {
        return new JmcEvent(type, fields.stream().map(ValueField::getIdentifier).toList());
    }

    /** Makes this the event that has these values. */
    public JmcEvent of(IntFunction<@Nullable Object> valueAtIndex) {
        values = valueAtIndex;
        return this;
    }

    private @Nullable Object value(String field) {
        Integer index = indexes.get(field);
        return index == null ? null : values.apply(index);
    }

    @Override
    public String type() {
        return type;
    }

    @Override
    public long start() {
        return numberOr("startTime", 0);
    }

    @Override
    public long duration() {
        return Math.max(0, numberOr("duration", 0));
    }

    @Override
    public @Nullable RecordedThread thread() {
        if (value(threadField) instanceof IMCThread) {
            return thread(threadField);
        }
        Long osId = number(CommonFields.OS_THREAD_ID);
        return osId == null ? null : RecordedThread.ofKernel(osId, text(CommonFields.OS_THREAD_NAME));
    }

    @Override
    public @Nullable RecordedThread thread(String field) {
        return value(field) instanceof IMCThread thread ? threads.computeIfAbsent(thread, JmcEvent::plain) : null;
    }

    @Override
    public @Nullable String stack() {
        String text = value("stackTrace") instanceof IMCStackTrace trace
                ? stacks.computeIfAbsent(trace, JmcEvent::plain)
                : "";
        return text.isEmpty() ? null : text;
    }

    /** Interned, since every chunk has its own copy of the same few stacks. */
    private static String plain(IMCStackTrace trace) {
        StringJoiner text = new StringJoiner("\n");
        for (IMCFrame frame : trace.getFrames()) {
            IMCMethod method = frame.getMethod();
            if (method != null && method.getType() != null && !Boolean.TRUE.equals(method.isHidden())) {
                Integer line = frame.getFrameLineNumber();
                text.add(method.getType().getFullName() + "." + method.getMethodName()
                        + (line == null || line <= 0 ? "" : ":" + line));
            }
        }
        return text.toString().intern();
    }

    private static RecordedThread plain(IMCThread thread) {
        Long javaId = thread.getThreadId();
        if (javaId == null || javaId <= 0) {
            // JMC compares threads by their OS id, but does not hand it out.
            return RecordedThread.ofVm(thread, thread.getThreadName());
        }
        IMCThreadGroup group = thread.getThreadGroup();
        return RecordedThread.ofJava(
                javaId, thread.getThreadName(), group != null && "VirtualThreads".equals(group.getName()));
    }

    @Override
    public @Nullable String text(String field) {
        Object value = value(field);
        if (value instanceof IMCType javaClass) {
            return javaClass.getFullName();
        } else if (value instanceof IMCThread thread) {
            return thread.getThreadName();
        } else if (value instanceof LabeledIdentifier eventType) {
            return eventType.getInterfaceId();
        }
        return value instanceof String text ? text : null;
    }

    @Override
    public @Nullable Long number(String field) {
        Object value = value(field);
        if (isAbsent(value, true)) {
            return null;
        } else if (value instanceof IQuantity quantity) {
            if (UnitLookup.TIMESPAN.equals(quantity.getType())) {
                return quantity.clampedLongValueIn(UnitLookup.NANOSECOND);
            }
            return UnitLookup.TIMESTAMP.equals(quantity.getType())
                    ? quantity.clampedLongValueIn(UnitLookup.EPOCH_NS)
                    : quantity.longValue();
        }
        return value instanceof Number number ? (Long) number.longValue() : null;
    }

    /** The agent marks an absent number with its type's MIN_VALUE. */
    private static boolean isAbsent(@Nullable Object value, boolean minimumIsAbsent) {
        if (value instanceof IQuantity quantity) {
            return Double.isNaN(quantity.doubleValue())
                    || quantity.longValue() == Long.MIN_VALUE
                    || (minimumIsAbsent && quantity.longValue() == Integer.MIN_VALUE);
        }
        return minimumIsAbsent && value instanceof Long number && number == Long.MIN_VALUE;
    }

    @Override
    public double share(String field) {
        return value(field) instanceof IQuantity share ? share.doubleValueIn(UnitLookup.PERCENT_UNITY) : 0;
    }

    @Override
    public boolean flag(String field) {
        return Boolean.TRUE.equals(value(field));
    }

    @Override
    public Set<String> fieldNames() {
        return Collections.unmodifiableSet(indexes.keySet());
    }

    @Override
    public Map<String, String> fieldsAsText() {
        Map<String, String> texts = new LinkedHashMap<>();
        for (String field : indexes.keySet()) {
            Object value = isAbsent(value(field), fromAgent) ? null : value(field);
            if (value instanceof IQuantity quantity) {
                texts.put(field, Quantities.text(quantity));
            } else if (value instanceof String || value instanceof Number || value instanceof Boolean) {
                texts.put(field, value.toString());
            }
        }
        return texts;
    }
}
