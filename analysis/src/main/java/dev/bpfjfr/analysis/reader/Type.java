package dev.bpfjfr.analysis.reader;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A type of event or of value, as a chunk's metadata declares it. */
final class Type {
    /** How a value is stored. */
    enum Encoding {
        BOOLEAN,
        BYTE,
        CHAR,
        SHORT,
        INT,
        LONG,
        FLOAT,
        DOUBLE,
        STRING,
        STRUCT
    }

    /**
     * @param pooled whether the field holds the id of a constant, and not the value
     * @param unit the name of the annotation that gives it one, followed by that annotation's value
     */
    record Member(
            String name,
            Type type,
            boolean pooled,
            boolean array,
            boolean unsigned,
            @Nullable String unit) {
        /** Null for a constant or an array. */
        @Nullable
        Encoding inline() {
            return pooled || array ? null : type.encoding;
        }
    }

    private static final int MAX_NESTING = 32;
    private static final Map<String, Encoding> PRIMITIVES = Map.of(
            "boolean",
            Encoding.BOOLEAN,
            "byte",
            Encoding.BYTE,
            "char",
            Encoding.CHAR,
            "short",
            Encoding.SHORT,
            "int",
            Encoding.INT,
            "long",
            Encoding.LONG,
            "float",
            Encoding.FLOAT,
            "double",
            Encoding.DOUBLE,
            "java.lang.String",
            Encoding.STRING);

    final String name;
    final boolean isEvent;
    final Encoding encoding;
    final List<Member> members = new ArrayList<>();
    private final Map<String, Integer> indexes = new LinkedHashMap<>();

    /** Whether each member is stored as one number. */
    private boolean isFlat = true;

    Type(String name, boolean isEvent) {
        this.name = name;
        this.isEvent = isEvent;
        encoding = PRIMITIVES.getOrDefault(name, Encoding.STRUCT);
    }

    void add(Member member) {
        // Callers ask with constants, which are then found without comparing characters.
        indexes.put(member.name.intern(), members.size());
        members.add(member);
        isFlat &= !member.array
                && (member.pooled || Set.of(Encoding.INT, Encoding.LONG).contains(member.type.encoding));
    }

    /** -1 if it has no such member. */
    int indexOf(String member) {
        Integer index = indexes.get(member);
        return index == null ? -1 : index;
    }

    Set<String> memberNames() {
        return Collections.unmodifiableSet(indexes.keySet());
    }

    void skipValue(Cursor cursor, int nesting) {
        switch (encoding) {
            case BOOLEAN, BYTE -> cursor.position++;
            case FLOAT -> cursor.position += Float.BYTES;
            case DOUBLE -> cursor.position += Double.BYTES;
            case STRING -> cursor.skipString();
            case STRUCT -> {
                if (nesting > MAX_NESTING) {
                    throw new IllegalArgumentException("the type " + name + " contains itself");
                }
                for (int i = 0; i < members.size(); i++) {
                    skip(members.get(i), cursor, nesting + 1);
                }
            }
            default -> cursor.nextLong();
        }
    }

    static void skip(Member member, Cursor cursor, int nesting) {
        if (member.array && !member.pooled && member.type.encoding == Encoding.STRUCT && member.type.isFlat) {
            cursor.skipNumbers((long) cursor.nextCount() * member.type.members.size());
            return;
        }
        for (int left = member.array ? cursor.nextCount() : 1; left > 0; left--) {
            if (member.pooled) {
                cursor.nextLong();
            } else {
                member.type.skipValue(cursor, nesting);
            }
        }
    }
}
