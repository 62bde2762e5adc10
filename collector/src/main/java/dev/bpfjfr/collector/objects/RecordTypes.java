package dev.bpfjfr.collector.objects;

import dev.bpfjfr.collector.ctypes.BtfShapes;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.elf.ObjectBtf;
import dev.bpfjfr.linux.libbpf.ObjectFile;
import dev.bpfjfr.protocol.layout.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Finds record structs by name: in the object's own BTF, and then in what {@code types=} names. */
final class RecordTypes {
    /** A header that a tool shares between its BPF C and its loader often uses these types without including them. */
    private static final String PRELUDE = """
            #include <stdbool.h>
            #include <stddef.h>
            #include <linux/types.h>
            typedef __u8 uint8_t; typedef __u16 uint16_t; typedef __u32 uint32_t; typedef __u64 uint64_t;
            typedef __u8 u8; typedef __u16 u16; typedef __u32 u32; typedef __u64 u64;
            typedef __s8 s8; typedef __s16 s16; typedef __s32 s32; typedef __s64 s64;
            typedef int pid_t; typedef __u32 uid_t, gid_t, dev_t, mode_t; typedef long ssize_t; typedef long long loff_t;
            """;

    private final ObjectSettings options;
    private final List<Btf> searched = new ArrayList<>();
    private final List<Path> headers = new ArrayList<>();

    RecordTypes(ObjectSettings options, @Nullable Btf own) throws BpfException {
        this.options = options;
        if (own != null) {
            searched.add(own);
        }
        for (Path file : options.types()) {
            if (file.toString().matches(".*\\.[ch]")) {
                ObjectFile.requireReadable(file);
                headers.add(file);
            } else {
                searched.add(ObjectBtf.read(file.toString(), ObjectFile.read(file)));
            }
        }
    }

    /** The fields of the first of these structs that exists, or null. */
    @Nullable
    List<Field> fields(List<String> names) throws BpfException {
        List<Field> fields = search(names);
        for (int i = 0; fields == null && i < headers.size(); i++) {
            searched.add(compile(headers.get(i), names));
            fields = search(names);
        }
        return fields;
    }

    private @Nullable List<Field> search(List<String> names) {
        for (String name : names) {
            for (Btf btf : searched) {
                BtfShapes shapes = new BtfShapes(btf);
                OptionalInt struct = shapes.findStruct(name);
                if (struct.isPresent()) {
                    return shapes.fields(struct.getAsInt());
                }
            }
        }
        return null;
    }

    /** clang describes only the types that globals mention, and only compiling tells whether a name is a tag or a typedef. */
    private Btf compile(Path header, List<String> names) throws BpfException {
        Clang clang = new Clang(options);
        String code = "#include \"" + header.toAbsolutePath() + "\"\nint bpfjfr_has_btf;\n";
        byte[] object;
        try {
            object = clang.compile(header, PRELUDE + code);
            code = PRELUDE + code;
        } catch (BpfException e) {
            // It may declare those types itself, through vmlinux.h.
            object = clang.compile(header, code);
        }
        for (String name : names) {
            for (String keyword : List.of("struct ", "", "union ")) {
                try {
                    return ObjectBtf.read(
                            header.toString(), clang.compile(header, code + keyword + name + " bpfjfr_record[1];\n"));
                } catch (BpfException e) {
                    // Not that kind of name.
                }
            }
        }
        return ObjectBtf.read(header.toString(), object);
    }

    List<String> names() {
        return searched.stream()
                .flatMap(btf -> new BtfShapes(btf).structNames().stream())
                .toList();
    }
}
