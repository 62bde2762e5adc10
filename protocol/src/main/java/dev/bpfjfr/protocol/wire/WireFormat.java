package dev.bpfjfr.protocol.wire;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.protocol.WireTag;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Derives the encoding of a set of messages from the records that declare them, together with a schema that changes
 * whenever the encoding does. A record is its components in order, and a sealed interface is a {@link WireTag} and
 * that alternative. Names of classes play no part.
 */
final class WireFormat<T> {
    /** Shapes nest, and a damaged stream must not overflow the stack. */
    private static final int MAX_DEPTH = 64;

    /** Of a list or a map, in a format that has limits. A reader keeps all of a message's bytes until it is complete. */
    private static final int MAX_ELEMENTS = 64;

    private final Class<T> root;
    private final int maxTextBytes;
    private final int maxBlockBytes;
    private final StringBuilder schema = new StringBuilder();

    /** The sealed interfaces that have been met, in order. One may contain itself. */
    private final Map<Class<?>, Codec> unions = new LinkedHashMap<>();

    private final Codec codec;

    /** Longer text is cut short when it is written. Longer text or bytes in a stream are refused. */
    WireFormat(Class<T> root, int maxTextBytes, int maxBlockBytes) {
        this.root = root;
        this.maxTextBytes = maxTextBytes;
        this.maxBlockBytes = maxBlockBytes;
        schema.append(maxTextBytes).append(' ').append(maxBlockBytes).append(' ');
        codec = codecOf(root);
    }

    String schema() {
        return schema.toString();
    }

    void write(DataOutputStream out, T message) throws IOException {
        codec.writer().write(out, message);
    }

    /** Null if the stream ends before the message begins. The stream must support {@code mark}, which this sets. */
    @Nullable
    T read(DataInputStream in) throws IOException {
        in.mark(Integer.MAX_VALUE);
        if (in.read() < 0) {
            return null;
        }
        in.reset();
        return root.cast(codec.reader().read(in, 0));
    }

    private Codec codecOf(AnnotatedType type) {
        boolean nullable = type.isAnnotationPresent(Nullable.class);
        schema.append(nullable ? "?" : "");
        Codec value = type instanceof AnnotatedParameterizedType generic
                ? collection(generic)
                : codecOf((Class<?>) type.getType());
        return nullable ? Codec.nullable(value) : value;
    }

    private Codec collection(AnnotatedParameterizedType type) {
        AnnotatedType[] arguments = type.getAnnotatedActualTypeArguments();
        Object raw = ((ParameterizedType) type.getType()).getRawType();
        int limit = maxBlockBytes == Integer.MAX_VALUE ? Integer.MAX_VALUE : MAX_ELEMENTS;
        if (raw.equals(List.class)) {
            schema.append("list ");
            return Codec.list(codecOf(arguments[0]), limit);
        } else if (raw.equals(Map.class)) {
            schema.append("map ");
            return Codec.map(codecOf(arguments[0]), codecOf(arguments[1]), limit);
        }
        throw new IllegalArgumentException(type + " has no encoding");
    }

    private Codec codecOf(Class<?> type) {
        if (type == int.class || type == Integer.class) {
            return named("int", Codec.INT);
        } else if (type == long.class || type == Long.class) {
            return named("long", Codec.LONG);
        } else if (type == boolean.class) {
            return named("boolean", Codec.BOOLEAN);
        } else if (type == String.class) {
            return named("text", Codec.text(maxTextBytes));
        } else if (type == ByteBuffer.class) {
            return named("bytes", Codec.bytes(maxBlockBytes));
        } else if (type.isEnum()) {
            List<Object> constants = List.of(type.getEnumConstants());
            return named("enum" + constants, Codec.oneOf(constants));
        } else if (type.isRecord()) {
            return record(type);
        } else if (type.isSealed()) {
            return union(type);
        }
        throw new IllegalArgumentException(type + " has no encoding");
    }

    private Codec named(String name, Codec primitive) {
        schema.append(name).append(' ');
        return primitive;
    }

    private Codec record(Class<?> type) {
        RecordComponent[] components = type.getRecordComponents();
        Method[] accessors = new Method[components.length];
        Codec[] codecs = new Codec[components.length];
        schema.append("{ ");
        for (int i = 0; i < components.length; i++) {
            // With the names, swapping two components of one type changes the schema too.
            schema.append(components[i].getName()).append(':');
            codecs[i] = codecOf(components[i].getAnnotatedType());
            accessors[i] = components[i].getAccessor();
            accessors[i].setAccessible(true);
        }
        schema.append("} ");
        Constructor<?> constructor = canonicalConstructor(type);
        return new Codec(
                (out, value) -> {
                    for (int i = 0; i < codecs.length; i++) {
                        try {
                            codecs[i].writer().write(out, accessors[i].invoke(value));
                        } catch (ReflectiveOperationException e) {
                            throw failure(e);
                        }
                    }
                },
                (in, depth) -> {
                    @Nullable Object[] values = new Object[codecs.length];
                    for (int i = 0; i < codecs.length; i++) {
                        values[i] = codecs[i].reader().read(in, depth);
                    }
                    try {
                        return constructor.newInstance(values);
                    } catch (ReflectiveOperationException e) {
                        throw failure(e);
                    }
                });
    }

    private static Constructor<?> canonicalConstructor(Class<?> type) {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor(Stream.of(type.getRecordComponents())
                    .map(RecordComponent::getType)
                    .toArray(Class<?>[]::new));
            constructor.setAccessible(true);
            return constructor;
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("Every record has one", e);
        }
    }

    /** A record's constructor refuses invalid values. A full heap is not the stream's fault, and stays an error. */
    private static IOException failure(ReflectiveOperationException e) {
        if (e.getCause() instanceof Error error) {
            throw error;
        }
        Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
        return new IOException("Invalid message: " + cause.getMessage(), cause);
    }

    private Codec union(Class<?> type) {
        Codec known = unions.get(type);
        if (known != null) {
            return named("union#" + List.copyOf(unions.keySet()).indexOf(type), known);
        }
        Map<Class<?>, Integer> tags = new HashMap<>();
        Map<Integer, Codec> alternatives = new HashMap<>();
        Codec union = new Codec(
                (out, value) -> {
                    int tag = requireNonNull(tags.get(requireNonNull(value).getClass()));
                    out.writeByte(tag);
                    requireNonNull(alternatives.get(tag)).writer().write(out, value);
                },
                (in, depth) -> {
                    int tag = in.readUnsignedByte();
                    Codec alternative = alternatives.get(tag);
                    if (alternative == null || depth > MAX_DEPTH) {
                        throw new IOException(
                                alternative == null ? "Unknown message " + tag : "A message is nested too deeply");
                    }
                    return alternative.reader().read(in, depth + 1);
                });
        unions.put(type, union);
        schema.append("( ");
        for (Class<?> alternative : Stream.of(type.getPermittedSubclasses())
                .sorted(Comparator.comparingInt(WireFormat::tagOf))
                .toList()) {
            int tag = tagOf(alternative);
            schema.append((char) tag).append('=');
            tags.put(alternative, tag);
            if (alternatives.put(tag, codecOf(alternative)) != null) {
                throw new IllegalArgumentException("Two alternatives of " + type + " have the tag " + (char) tag);
            }
        }
        schema.append(") ");
        return union;
    }

    private static int tagOf(Class<?> alternative) {
        return requireNonNull(alternative.getAnnotation(WireTag.class), alternative + " has no tag")
                .value();
    }
}
