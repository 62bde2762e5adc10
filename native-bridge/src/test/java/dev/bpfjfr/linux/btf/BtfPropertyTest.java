package dev.bpfjfr.linux.btf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

class BtfPropertyTest {
    @Provide
    Arbitrary<List<BtfType>> types() {
        Arbitrary<String> name =
                Arbitraries.strings().alpha().withChars('_', 'é').ofMaxLength(6);
        Arbitrary<Integer> small = Arbitraries.integers().between(0, 12);
        Arbitrary<Boolean> flag = Arbitraries.of(true, false);
        Arbitrary<List<BtfType.Member>> members = Combinators.combine(name, small, small, small)
                .as(BtfType.Member::new)
                .list()
                .ofMaxSize(4);
        Arbitrary<List<BtfType.Constant>> constants = Combinators.combine(name, Arbitraries.longs())
                .as(BtfType.Constant::new)
                .list()
                .ofMaxSize(4);
        return Arbitraries.<BtfType>oneOf(
                        Combinators.combine(name, small, small, small, flag, flag)
                                .as(BtfType.Int::new),
                        Combinators.combine(name, small).as(BtfType.Pointer::new),
                        Combinators.combine(name, small, Arbitraries.integers()).as(BtfType.Array::new),
                        Combinators.combine(name, flag, small, members).as(BtfType.Struct::new),
                        Combinators.combine(name, small, flag, constants).as(BtfType.Enumeration::new),
                        Combinators.combine(name, Arbitraries.just(BtfType.Alias.Kind.TYPEDEF), small)
                                .as(BtfType.Alias::new))
                .list()
                .ofMinSize(1)
                .ofMaxSize(12);
    }

    @Property(seed = "20261225")
    void encodedTypesComeBack(@ForAll("types") List<BtfType> types) {
        Btf btf = Btf.parse(new Encoder().encode(types));

        assertThat(btf.all(BtfType.class)).containsExactlyElementsOf(types);
        String name = types.get(0).name();
        assertThat(btf.find(name).mapToObj(btf::type))
                .isEqualTo(
                        types.stream().filter(type -> type.name().equals(name)).toList());
    }

    @Property(seed = "20261225")
    void truncationIsAlwaysNoticed(@ForAll("types") List<BtfType> types, @ForAll @IntRange(min = 1, max = 40) int cut) {
        byte[] whole = new Encoder().encode(types);

        assertThatThrownBy(() -> Btf.parse(Arrays.copyOf(whole, Math.max(0, whole.length - cut))))
                .isInstanceOf(BtfFormatException.class);
    }

    /** Even before any byte is corrupted, the generated types contain cycles and dangling ids. */
    @Property(seed = "20261225", tries = 5000)
    void damageGivesOnlyFormatExceptions(@ForAll("types") List<BtfType> types, @ForAll Random random) {
        byte[] bytes = new Encoder().encode(types);
        for (int i = random.nextInt(4); i > 0; i--) {
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
        }
        int id = random.nextInt(types.size() + 2);

        Throwable thrown = org.assertj.core.api.Assertions.catchThrowable(() -> {
            Btf btf = Btf.parse(bytes);
            assertThat(btf.find("a")).allMatch(found -> btf.type(found).name().equals("a"));
            assertThat(btf.resolve(id)).isNotInstanceOf(BtfType.Alias.class);
            assertThat(btf.sizeOf(id)).isNotNegative();
        });

        assertThat(thrown == null || thrown instanceof BtfFormatException)
                .as("%s", thrown)
                .isTrue();
    }

    private static final class Encoder {
        private final ByteBuffer words = ByteBuffer.allocate(4096).order(LITTLE_ENDIAN);
        private final ByteArrayOutputStream strings = new ByteArrayOutputStream();

        byte[] encode(List<BtfType> types) {
            types.forEach(this::add);
            int length = words.position();
            return ByteBuffer.allocate(24 + length + strings.size())
                    .order(LITTLE_ENDIAN)
                    .putInt(0x1eb9f)
                    .putInt(24)
                    .putInt(0)
                    .putInt(length)
                    .putInt(length)
                    .putInt(strings.size())
                    .put(words.flip())
                    .put(strings.toByteArray())
                    .array();
        }

        private void add(BtfType type) {
            name(type.name());
            if (type instanceof BtfType.Int t) {
                put(
                        1 << 24,
                        t.size(),
                        (t.signed() ? 1 << 24 : 0) | (t.bool() ? 4 << 24 : 0) | t.bitOffset() << 16 | t.bits());
            } else if (type instanceof BtfType.Pointer t) {
                put(2 << 24, t.target());
            } else if (type instanceof BtfType.Array t) {
                put(3 << 24, 0, t.element(), 0, t.length());
            } else if (type instanceof BtfType.Struct t) {
                put(1 << 31 | (t.union() ? 5 : 4) << 24 | t.members().size(), t.size());
                t.members().forEach(m -> name(m.name()).put(m.type(), m.bitfieldSize() << 24 | m.bitOffset()));
            } else if (type instanceof BtfType.Enumeration t) {
                put((t.signed() ? 1 << 31 : 0) | 19 << 24 | t.constants().size(), t.size());
                t.constants().forEach(c -> name(c.name()).put((int) c.value(), (int) (c.value() >> 32)));
            } else {
                put(8 << 24, ((BtfType.Alias) type).target());
            }
        }

        private Encoder name(String name) {
            put(strings.size());
            strings.writeBytes((name + '\0').getBytes(UTF_8));
            return this;
        }

        private void put(int... values) {
            Arrays.stream(values).forEach(words::putInt);
        }
    }
}
