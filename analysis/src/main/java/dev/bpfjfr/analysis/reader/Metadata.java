package dev.bpfjfr.analysis.reader;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the types that a chunk declares. They are stored as a tree of elements, much like XML. */
final class Metadata {
    private static final int MAX_NESTING = 16;
    private static final Set<String> UNITS = Set.of(
            "jdk.jfr.Timespan",
            "jdk.jfr.Timestamp",
            "jdk.jfr.DataAmount",
            "jdk.jfr.Percentage",
            "jdk.jfr.MemoryAddress",
            "jdk.jfr.Frequency");

    private record Element(String name, Map<String, String> attributes, List<Element> children) {
        String text(String attribute) {
            return attributes.getOrDefault(attribute, "");
        }

        long id(String attribute) {
            return Long.parseLong(text(attribute));
        }

        List<Element> all(String wanted) {
            return children.stream().filter(child -> child.name.equals(wanted)).toList();
        }
    }

    private final Map<Long, Type> types = new HashMap<>();
    private final ByteBuffer encoded;

    /** @param earlier that of another chunk. Most chunks declare the same types, which take long to read */
    static Metadata of(ByteBuffer chunk, ChunkHeader header, @Nullable Metadata earlier) {
        Cursor cursor = new Cursor(chunk, header.metadata());
        long end = cursor.position + cursor.nextLong();
        // Its type, start, duration and id.
        cursor.skipNumbers(4);
        ByteBuffer encoded = chunk.slice(cursor.position, Math.toIntExact(end - cursor.position));
        return earlier != null && earlier.encoded.equals(encoded) ? earlier : new Metadata(encoded);
    }

    private Metadata(ByteBuffer encoded) {
        this.encoded = encoded;
        Cursor cursor = new Cursor(encoded, 0);
        List<String> strings = new ArrayList<>();
        for (int left = cursor.nextCount(); left > 0; left--) {
            strings.add(String.valueOf(cursor.nextString()));
        }
        List<Element> classes =
                element(cursor, strings, 0).all("metadata").get(0).all("class");
        for (Element each : classes) {
            types.put(
                    each.id("id"),
                    new Type(each.text("name"), each.text("superType").equals("jdk.jfr.Event")));
        }
        for (Element each : classes) {
            each.all("field").forEach(field -> type(each.id("id")).add(member(field)));
        }
    }

    private static Element element(Cursor cursor, List<String> strings, int nesting) {
        Element element = new Element(strings.get((int) cursor.nextLong()), new HashMap<>(), new ArrayList<>());
        for (int left = cursor.nextCount(); left > 0; left--) {
            element.attributes.put(strings.get((int) cursor.nextLong()), strings.get((int) cursor.nextLong()));
        }
        for (int left = cursor.nextCount(); left > 0; left--) {
            element.children.add(element(cursor, strings, Objects.checkIndex(nesting + 1, MAX_NESTING)));
        }
        return element;
    }

    private Type.Member member(Element field) {
        String unit = null;
        boolean unsigned = false;
        for (Element annotation : field.children) {
            String name = type(annotation.id("class")).name;
            unsigned |= name.equals("jdk.jfr.Unsigned");
            unit = UNITS.contains(name)
                    ? (name.substring("jdk.jfr.".length()) + " " + annotation.text("value")).strip()
                    : unit;
        }
        return new Type.Member(
                field.text("name"),
                type(field.id("class")),
                field.text("constantPool").equals("true"),
                field.text("dimension").equals("1"),
                unsigned,
                unit);
    }

    Type type(long id) {
        Type type = types.get(id);
        if (type == null) {
            throw new IllegalArgumentException("the type " + id + " is not declared");
        }
        return type;
    }

    /** By id. */
    Map<Long, Type> types() {
        return Collections.unmodifiableMap(types);
    }
}
