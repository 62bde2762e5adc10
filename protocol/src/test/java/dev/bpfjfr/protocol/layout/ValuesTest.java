package dev.bpfjfr.protocol.layout;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class ValuesTest {
    @Property(seed = "20261225", tries = 5000)
    void integersOfAnyWidthAndPlaceAgreeWithBigInteger(
            @ForAll @Size(24) byte[] bytes,
            @ForAll @IntRange(max = 63) int offset,
            @ForAll @IntRange(min = 1, max = 128) int bits,
            @ForAll boolean signed) {
        BigInteger expected = BigInteger.ZERO;
        for (int bit = 0; bit < bits; bit++) {
            int value = bytes[(offset + bit) / 8] >> (offset + bit) % 8 & 1;
            expected = expected.add(BigInteger.valueOf(signed && bit == bits - 1 ? -value : value)
                    .shiftLeft(bit));
        }

        assertThat(text(new Shape.Int(bits, signed), offset, bytes)).isEqualTo(expected.toString());
        if (bits <= 64) {
            assertThat(Numbers.read(ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN), 0, 24, offset, bits, signed))
                    .isEqualTo(expected.longValue());
        }
    }

    @Test
    void whatAShortRecordLacksIsAbsentOrCutOff() {
        byte[] three = {'a', 'b', 'c'};

        assertThat(Numbers.read(ByteBuffer.wrap(three), 0, 3, 0, 32, true)).isEqualTo(Numbers.ABSENT);
        assertThat(text(new Shape.Chars(16), 8, three)).isEqualTo("bc");
        assertThat(text(new Shape.Chars(16), 32, three)).isNull();
        assertThat(text(new Shape.Array(new Shape.Int(16, false), 4), 0, three)).isEqualTo("[25185]");
        assertThat(text(new Shape.Array(new Shape.Int(8, false), 0), 8, three)).isEqualTo("[98,99]");
    }

    @Test
    void listsAreValidJsonWhateverTheyHold() {
        byte[] floats = ByteBuffer.allocate(8)
                .order(LITTLE_ENDIAN)
                .putFloat(1.5f)
                .putFloat(Float.NaN)
                .array();

        assertThat(text(new Shape.Array(new Shape.Real(32), 2), 0, floats)).isEqualTo("[1.5,\"NaN\"]");
        assertThat(text(new Shape.Array(new Shape.Chars(2), 2), 0, new byte[] {'"', 0, 27, 'x'}))
                .isEqualTo("[\"\\\"\",\"\\u001bx\"]");
    }

    @Test
    void aWrittenRecordReadsBackAndUnsetFieldsAreAbsent() {
        Layout layout = Layout.of("a.b", "", "")
                .add(Field.integer("unset", "", ""), Field.text("none", "", ""), Field.text("text", "", ""))
                .build(false);
        String text = "é".repeat(500);

        ByteBuffer record =
                new RecordWriter(layout).set(layout.fields().get(2), text).finish();

        assertThat(record.getInt(0)).isEqualTo(Integer.MIN_VALUE);
        assertThat(new TextReader(new Shape.Text(), 32).read(record, 0, record.limit()))
                .isNull();
        assertThat(new TextReader(new Shape.Text(), 96).read(record, 0, record.limit()))
                .isEqualTo(text);
    }

    private static String text(Shape shape, int bitOffset, byte[] record) {
        return new TextReader(shape, bitOffset).read(ByteBuffer.wrap(record).order(LITTLE_ENDIAN), 0, record.length);
    }
}
