package dev.bpfjfr.agent.seam;

import dev.bpfjfr.layout.Field;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.Shape;
import dev.bpfjfr.layout.Unit;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** A {@link Layout} as bytes. */
final class LayoutCodec {
    private static final int MAX_DEPTH = 64;

    private LayoutCodec() {}

    static void write(WireOutput out, Layout layout) throws IOException {
        out.writeText(layout.name());
        out.writeText(layout.label());
        out.writeText(layout.description());
        out.writeAll(layout.category(), out::writeText);
        out.writeBoolean(layout.ofThread());
        out.writeAll(layout.fields(), field -> {
            out.writeText(field.name());
            out.writeText(field.label());
            out.writeText(field.description());
            out.writeInt(field.bitOffset());
            write(out, field.shape());
            out.writeText(field.unit().name());
        });
        out.writeLong(layout.threshold());
    }

    private static void write(WireOutput out, Shape shape) throws IOException {
        out.writeText(shape.getClass().getSimpleName());
        out.writeInt(shape.bits());
        if (shape instanceof Shape.Int integer) {
            out.writeBoolean(integer.signed());
        } else if (shape instanceof Shape.Enumeration choice) {
            out.writeBoolean(choice.storage().signed());
            out.writeAll(choice.names().entrySet(), name -> {
                out.writeLong(name.getKey());
                out.writeText(name.getValue());
            });
        } else if (shape instanceof Shape.Array array) {
            write(out, array.element());
            out.writeInt(array.length());
        } else if (shape instanceof Shape.Located located) {
            write(out, located.content());
            out.writeBoolean(located.fromMember());
        } else if (shape instanceof Shape.Constant constant) {
            out.writeText(constant.text());
        } else if (shape instanceof Shape.Struct struct) {
            out.writeAll(struct.members(), member -> {
                out.writeText(member.name());
                out.writeInt(member.bitOffset());
                write(out, member.shape());
            });
        }
    }

    static Layout read(WireInput in) throws IOException {
        try {
            return new Layout(
                    in.readText(),
                    in.readText(),
                    in.readText(),
                    in.readAll(in::readText),
                    in.readBoolean(),
                    in.readAll(() -> new Field(
                            in.readText(),
                            in.readText(),
                            in.readText(),
                            in.readInt(),
                            readShape(in, 0),
                            Unit.valueOf(in.readText()))),
                    in.readLong());
        } catch (IllegalArgumentException e) {
            throw new IOException("Invalid layout: " + e.getMessage(), e);
        }
    }

    private static Shape readShape(WireInput in, int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw new IOException("A shape is nested too deeply");
        }
        String kind = in.readText();
        int bits = in.readInt();
        return switch (kind) {
            case "Int" -> new Shape.Int(bits, in.readBoolean());
            case "Bool" -> new Shape.Bool(bits);
            case "Real" -> new Shape.Real(bits);
            case "Enumeration" -> new Shape.Enumeration(new Shape.Int(bits, in.readBoolean()), readNames(in));
            case "Chars" -> new Shape.Chars(bits / Byte.SIZE);
            case "Array" -> new Shape.Array(readShape(in, depth + 1), in.readInt());
            case "Struct" ->
                new Shape.Struct(
                        bits,
                        in.readAll(() -> new Shape.Member(in.readText(), in.readInt(), readShape(in, depth + 1))));
            case "Located" -> new Shape.Located(readShape(in, depth + 1), in.readBoolean());
            case "Constant" -> new Shape.Constant(in.readText());
            case "Opaque" -> new Shape.Opaque();
            case "Text" -> new Shape.Text();
            default -> throw new IOException("Unknown shape " + kind);
        };
    }

    private static Map<Long, String> readNames(WireInput in) throws IOException {
        Map<Long, String> names = new HashMap<>();
        in.readAll(() -> Map.entry(in.readLong(), in.readText()))
                .forEach(name -> names.put(name.getKey(), name.getValue()));
        return names;
    }
}
