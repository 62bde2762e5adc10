package dev.bpfjfr.analysis.reader;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.protocol.catalog.Catalog;
import dev.bpfjfr.protocol.catalog.CommonFields;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An event in a chunk, whose fields are decoded as they are asked for. One instance serves all events of a type. */
final class ParsedEvent implements Event {
    private static final String TICKS_SINCE = "Timestamp TICKS";
    private static final String TICKS = "Timespan TICKS";

    private final Type type;
    private final ChunkParser chunk;
    private final Cursor cursor;
    private final boolean fromAgent;
    private final boolean hasDuration;
    private final int threadMember;

    /** Where each member begins, as far as that has been needed. */
    private final int[] positions;

    private int located;
    private long start;
    private long duration;

    ParsedEvent(Type type, ChunkParser chunk, Cursor cursor) {
        this.type = type;
        this.chunk = chunk;
        this.cursor = cursor;
        fromAgent = Catalog.isAgentType(type.name);
        hasDuration = type.indexOf("duration") == 1;
        positions = new int[type.members.size() + 3];
        // Where the agent could not set eventThread, that is the agent's own thread.
        threadMember = Stream.of(fromAgent ? CommonFields.JAVA_THREAD : "eventThread", "eventThread", "sampledThread")
                .mapToInt(type::indexOf)
                .filter(index -> index >= 0)
                .findFirst()
                .orElse(-1);
    }

    /** Makes this the event whose first field is at that position. */
    ParsedEvent at(int position) {
        cursor.position = position;
        positions[0] = position;
        start = chunk.header.toEpochNanos(cursor.nextLong());
        positions[1] = cursor.position;
        duration = hasDuration ? Math.max(0, chunk.header.toNanos(cursor.nextLong())) : 0;
        located = 1;
        return this;
    }

    /** Puts the cursor at a member. Returns null if there is none. */
    private Type.@Nullable Member seek(int index) {
        if (index < 0) {
            return null;
        }
        for (; located < index; located++) {
            cursor.position = positions[located];
            Type.skip(type.members.get(located), cursor, 0);
            positions[located + 1] = cursor.position;
        }
        cursor.position = positions[index];
        return type.members.get(index);
    }

    private @Nullable Type seekConstant(int index, String typeName) {
        Type.Member member = seek(index);
        return member != null
                        && member.pooled()
                        && !member.array()
                        && member.type().name.equals(typeName)
                ? member.type()
                : null;
    }

    @Override
    public String type() {
        return type.name;
    }

    @Override
    public long start() {
        return start;
    }

    @Override
    public long duration() {
        return duration;
    }

    @Override
    public @Nullable RecordedThread thread() {
        RecordedThread thread = threadIn(threadMember);
        Long osId = thread == null ? number(CommonFields.OS_THREAD_ID) : null;
        return osId == null ? thread : RecordedThread.ofKernel(osId, text(CommonFields.OS_THREAD_NAME));
    }

    @Override
    public @Nullable RecordedThread thread(String field) {
        return threadIn(type.indexOf(field));
    }

    private @Nullable RecordedThread threadIn(int member) {
        Type pool = seekConstant(member, "java.lang.Thread");
        return pool == null ? null : chunk.constants.thread(pool, cursor.nextLong());
    }

    private @Nullable Type seekStack() {
        return seekConstant(type.indexOf("stackTrace"), "jdk.types.StackTrace");
    }

    @Override
    public @Nullable String stack() {
        Type pool = seekStack();
        String stack = pool == null ? "" : chunk.constants.stack(pool, cursor.nextLong());
        return stack.isEmpty() ? null : stack;
    }

    @Override
    public @Nullable Supplier<String> deferredStack() {
        Type pool = seekStack();
        return pool == null ? null : chunk.constants.deferredStack(pool, cursor.nextLong());
    }

    @Override
    public @Nullable String text(String field) {
        int index = type.indexOf(field);
        Type.Member member = seek(index);
        if (member == null && field.equals(SETTING_FOR)) {
            Type target = chunk.metadata.types().get(numberOr("id", 0));
            return target == null ? null : target.name;
        }
        if (member == null) {
            return null;
        }
        String text = chunk.constants.text(member, cursor);
        if (index == located && member.inline() == Type.Encoding.STRING) {
            // A stack is long, and need not be skipped again to find the next member.
            positions[++located] = cursor.position;
        }
        return text;
    }

    @Override
    public @Nullable Long number(String field) {
        Type.Member member = seek(type.indexOf(field));
        Long raw = member == null ? null : integer(member);
        if (member == null || raw == null || isAbsent(member, raw, true)) {
            return null;
        } else if (member.unit() == null) {
            return raw;
        }
        return switch (member.unit()) {
            case TICKS_SINCE -> chunk.header.toEpochNanos(raw);
            case TICKS -> chunk.header.toNanos(raw);
            case "Timespan SECONDS" -> TimeUnit.SECONDS.toNanos(raw);
            case "Timespan MILLISECONDS", "Timestamp MILLISECONDS_SINCE_EPOCH" -> TimeUnit.MILLISECONDS.toNanos(raw);
            case "Timespan MICROSECONDS" -> TimeUnit.MICROSECONDS.toNanos(raw);
            default -> raw;
        };
    }

    /** The agent marks an absent number with its type's MIN_VALUE, as the JDK does an absent time. */
    private static boolean isAbsent(Type.Member member, long value, boolean minimumIsAbsent) {
        return member.inline() == Type.Encoding.INT
                ? minimumIsAbsent && value == Integer.MIN_VALUE
                : (minimumIsAbsent || member.unit() != null) && value == Long.MIN_VALUE;
    }

    /** Null for a member of another kind. */
    private @Nullable Long integer(Type.Member member) {
        Type.Encoding encoding = member.inline();
        int unused = encoding == null
                ? -1
                : switch (encoding) {
                    case LONG -> 0;
                    case INT -> Long.SIZE - Integer.SIZE;
                    case SHORT -> Long.SIZE - Short.SIZE;
                    case BYTE -> Long.SIZE - Byte.SIZE;
                    default -> -1;
                };
        if (unused < 0) {
            return null;
        }
        long high = (encoding == Type.Encoding.BYTE ? cursor.nextByte() : cursor.nextLong()) << unused;
        return member.unsigned() ? high >>> unused : high >> unused;
    }

    private @Nullable Double real(Type.Member member) {
        if (member.inline() == Type.Encoding.FLOAT) {
            return cursor.nextFloat();
        }
        return member.inline() == Type.Encoding.DOUBLE ? (Double) cursor.nextDouble() : null;
    }

    @Override
    public double share(String field) {
        Type.Member member = seek(type.indexOf(field));
        return member == null ? 0 : Objects.requireNonNullElse(real(member), 0.0);
    }

    @Override
    public boolean flag(String field) {
        Type.Member member = seek(type.indexOf(field));
        return member != null && member.inline() == Type.Encoding.BOOLEAN && cursor.nextByte() != 0;
    }

    @Override
    public Set<String> fieldNames() {
        return type.memberNames();
    }

    @Override
    public Map<String, String> fieldsAsText() {
        Map<String, String> texts = new LinkedHashMap<>();
        for (int i = 0; i < type.members.size(); i++) {
            Type.Member member = requireNonNull(seek(i));
            String text = member.type().members.size() > 1 || member.array() ? null : asText(member);
            if (text != null) {
                texts.put(member.name(), text);
            }
        }
        return texts;
    }

    private @Nullable String asText(Type.Member member) {
        if (member.inline() == Type.Encoding.BOOLEAN) {
            return Boolean.toString(cursor.nextByte() != 0);
        } else if (member.inline() == Type.Encoding.CHAR) {
            return Character.toString((char) cursor.nextLong());
        }
        Double real = real(member);
        if (real != null) {
            return real.isNaN() ? null : Quantities.text(member.unit(), real);
        }
        Long raw = integer(member);
        if (raw == null) {
            return chunk.constants.text(member, cursor);
        }
        return isAbsent(member, raw, fromAgent)
                ? null
                : Quantities.text(member.unit(), Objects.requireNonNullElse(number(member.name()), raw));
    }
}
