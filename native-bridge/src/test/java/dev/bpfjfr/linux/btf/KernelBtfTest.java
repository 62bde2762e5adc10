package dev.bpfjfr.linux.btf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import java.io.InputStreamReader;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Renders each of the kernel's own types as {@code bpftool btf dump} does, and compares. */
class KernelBtfTest {
    @Test
    void everyTypeAgreesWithBpftool() throws Exception {
        Process bpftool = new ProcessBuilder("bpftool", "--json", "btf", "dump", "file", "/sys/kernel/btf/vmlinux")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        JsonArray expected = JsonParser.parseReader(new InputStreamReader(bpftool.getInputStream(), UTF_8))
                .getAsJsonObject()
                .getAsJsonArray("types");
        Btf btf = KernelBtf.read();

        assertThat(bpftool.waitFor()).isZero();
        assertThat(btf.count() - 1).isEqualTo(expected.size()).isGreaterThan(10_000);
        for (int id = 1; id < btf.count(); id++) {
            JsonObject theirs = expected.get(id - 1).getAsJsonObject();
            // Nothing needs these, so the parser leaves them out.
            theirs.remove("id");
            theirs.remove("linkage");
            theirs.remove("index_type_id");
            theirs.remove("vlen");
            if (theirs.get("kind").getAsString().equals("ENUM")
                    && theirs.get("encoding").getAsString().equals("UNSIGNED")) {
                // bpftool's JSON sign-extends these, though its plain output does not.
                theirs.getAsJsonArray("values")
                        .forEach(value -> value.getAsJsonObject()
                                .addProperty(
                                        "val",
                                        value.getAsJsonObject()
                                                        .get("val")
                                                        .getAsBigInteger()
                                                        .longValue()
                                                & 0xffffffffL));
            }
            theirs.addProperty("kind", theirs.get("kind").getAsString().replace("ENUM64", "ENUM"));
            assertThat(describe(btf.type(id)).toString()).as("type %d", id).isEqualTo(theirs.toString());
        }
    }

    private static JsonObject describe(BtfType type) {
        if (type instanceof BtfType.Int t) {
            String encoding = t.bool() ? "BOOL" : t.signed() ? "SIGNED" : "(none)";
            return of(
                    "INT",
                    t,
                    "size",
                    t.size(),
                    "bits_offset",
                    t.bitOffset(),
                    "nr_bits",
                    t.bits(),
                    "encoding",
                    encoding);
        } else if (type instanceof BtfType.Real t) {
            return of("FLOAT", t, "size", t.size());
        } else if (type instanceof BtfType.Pointer t) {
            return of("PTR", t, "type_id", t.target());
        } else if (type instanceof BtfType.Array t) {
            return of("ARRAY", t, "type_id", t.element(), "nr_elems", t.length());
        } else if (type instanceof BtfType.Struct t) {
            return of(
                    t.union() ? "UNION" : "STRUCT",
                    t,
                    "size",
                    t.size(),
                    "members",
                    list(t.members(), KernelBtfTest::member));
        } else if (type instanceof BtfType.Enumeration t) {
            JsonArray values = list(
                    t.constants(),
                    c -> object(
                            "name",
                            name(c.name()),
                            "val",
                            new BigInteger(t.signed() ? Long.toString(c.value()) : Long.toUnsignedString(c.value()))));
            return of("ENUM", t, "encoding", t.signed() ? "SIGNED" : "UNSIGNED", "size", t.size(), "values", values);
        } else if (type instanceof BtfType.Forward t) {
            return of("FWD", t, "fwd_kind", t.union() ? "union" : "struct");
        } else if (type instanceof BtfType.Alias t) {
            return of(t.kind().name(), t, "type_id", t.target());
        } else if (type instanceof BtfType.Func t) {
            return of("FUNC", t, "type_id", t.prototype());
        } else if (type instanceof BtfType.Prototype t) {
            return of(
                    "FUNC_PROTO",
                    t,
                    "ret_type_id",
                    t.returnType(),
                    "params",
                    list(t.parameters(), p -> object("name", name(p.name()), "type_id", p.type())));
        } else if (type instanceof BtfType.Variable t) {
            return of("VAR", t, "type_id", t.type());
        } else if (type instanceof BtfType.Section t) {
            return of(
                    "DATASEC",
                    t,
                    "size",
                    t.size(),
                    "vars",
                    list(t.variables(), v -> object("type_id", v.variable(), "offset", v.offset(), "size", v.size())));
        }
        BtfType.DeclarationTag t = (BtfType.DeclarationTag) type;
        return of("DECL_TAG", t, "type_id", t.target(), "component_idx", t.component());
    }

    private static JsonObject member(BtfType.Member member) {
        JsonObject json =
                object("name", name(member.name()), "type_id", member.type(), "bits_offset", member.bitOffset());
        if (member.bitfieldSize() != 0) {
            json.addProperty("bitfield_size", member.bitfieldSize());
        }
        return json;
    }

    private static String name(String name) {
        return name.isEmpty() ? "(anon)" : name;
    }

    private static JsonObject of(String kind, BtfType type, Object... pairs) {
        return object(Stream.concat(Stream.of("kind", kind, "name", name(type.name())), Stream.of(pairs))
                .toArray());
    }

    private static JsonObject object(Object... pairs) {
        JsonObject json = new JsonObject();
        for (int i = 0; i < pairs.length; i += 2) {
            Object value = pairs[i + 1];
            json.add(
                    (String) pairs[i],
                    value instanceof JsonElement element
                            ? element
                            : value instanceof Number number
                                    ? new JsonPrimitive(number)
                                    : new JsonPrimitive((String) value));
        }
        return json;
    }

    private static <T> JsonArray list(List<T> items, Function<T, JsonObject> describe) {
        JsonArray json = new JsonArray();
        items.stream().map(describe).forEach(json::add);
        return json;
    }
}
