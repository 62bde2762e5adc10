package dev.bpfjfr.linux.elf;

import static dev.bpfjfr.linux.elf.ObjectCheck.require;
import static dev.bpfjfr.linux.elf.ObjectCheck.requireInside;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfType;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.Function;

/** The part of {@link ObjectCheck} for {@code .BTF.ext}: function, line and CO-RE records, grouped by section. */
record BtfExtCheck(Btf btf, Function<String, ByteBuffer> sections) {
    private static final int FUNCTIONS_AT = 8;
    private static final int LINES_AT = 16;
    private static final int RELOCATIONS_AT = 24;

    void check() {
        ByteBuffer ext = sections.apply(".BTF.ext");
        if (!ext.hasRemaining()) {
            return;
        }
        require(ext.getInt(4) >= RELOCATIONS_AT, "the header of .BTF.ext");
        each(
                ext,
                FUNCTIONS_AT,
                record -> require(btf.type(record.getInt(4)) instanceof BtfType.Func, "a function's type"));
        each(ext, LINES_AT, record -> {
            btf.string(record.getInt(4));
            btf.string(record.getInt(8));
        });
        if (ext.getInt(4) > RELOCATIONS_AT) {
            each(ext, RELOCATIONS_AT, record -> {
                btf.resolve(record.getInt(4));
                require(btf.string(record.getInt(8)).matches("[0-9:]+"), "a CO-RE access path");
            });
        }
    }

    private void each(ByteBuffer ext, int field, Consumer<ByteBuffer> check) {
        requireInside(ext.getInt(field), ext.getInt(field + 4), ext.limit(), "a part of .BTF.ext");
        ByteBuffer part = ext.slice(ext.getInt(4) + ext.getInt(field), ext.getInt(field + 4))
                .order(LITTLE_ENDIAN);
        for (int at = Integer.BYTES; at < part.limit(); ) {
            int recordSize = part.getInt(0);
            int codeSize = sections.apply(btf.string(part.getInt(at))).limit();
            int count = part.getInt(at + 4);
            at += 8;
            for (int i = 0; i < count; i++, at += recordSize) {
                ByteBuffer record = part.slice(at, recordSize).order(LITTLE_ENDIAN);
                // A tool that strips a section can leave its records behind, and libbpf ignores those.
                require(
                        codeSize == 0 || Integer.compareUnsigned(record.getInt(0), codeSize) < 0,
                        "an instruction's offset");
                check.accept(record);
            }
        }
    }
}
