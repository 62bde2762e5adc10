package dev.bpfjfr.linux.libbpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.Capability;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.KernelBtf;
import dev.bpfjfr.linux.sys.Libbpf;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Owns a {@code bpf_object}. Its programs and maps are valid until it is closed. */
public final class BpfObject implements Resource {
    private static final int OPEN_OPTIONS_SIZE = 80;

    /**
     * Large, because before Linux 6.4 a log that overflows loses its end, where the error is. Pages that are never
     * written take no memory.
     */
    private static final int VERIFIER_LOG_SIZE = 64 << 20;

    private final String name;
    private final long handle;
    private final NativeMemory verifierLog;
    private final Resources resources;

    /** Parses an object, without touching the kernel. */
    public BpfObject(String name, byte[] elf) throws BpfException {
        Libbpf.load();
        this.name = name;
        try (Resources opened = new Resources();
                NativeMemory options = NativeMemory.zeroed(OPEN_OPTIONS_SIZE);
                NativeMemory kernelBtf = NativeMemory.cString(KernelBtf.PATH);
                NativeMemory cName = NativeMemory.cString(name.replaceAll("\\W", "_"))) {
            long content = opened.own(NativeMemory.copyOf(elf)).address();
            verifierLog = opened.own(NativeMemory.zeroed(VERIFIER_LOG_SIZE));
            options.bytes()
                    .putLong(0, OPEN_OPTIONS_SIZE)
                    .putLong(8, cName.address())
                    // btf_custom_path. Without it, libbpf looks in modules for a type that the kernel lacks. That
                    // takes CAP_SYS_ADMIN, and libbpf 1.1 fails the load if it is refused.
                    .putLong(48, Capability.CAP_SYS_ADMIN.isHeld() ? 0 : kernelBtf.address())
                    .putLong(56, verifierLog.address())
                    .putLong(64, VERIFIER_LOG_SIZE);
            List<String> warnings = new ArrayList<>();
            long object = Libbpf.capturing(
                    warnings,
                    () -> Libbpf.orError(Libbpf.bpf_object__open_mem(content, elf.length, options.address())));
            if (object < 0) {
                throw LoadFailure.ofOpen(name, Errno.of(object), warnings);
            }
            handle = object;
            opened.own(() -> Libbpf.bpf_object__close(object));
            resources = opened.transfer();
        }

        maps().forEach(ObjectMap::applyDefaults);
    }

    public String name() {
        return name;
    }

    public List<BpfProgram> programs() {
        return LongStream.iterate(
                        Libbpf.bpf_object__next_program(handle, 0),
                        program -> program != 0,
                        program -> Libbpf.bpf_object__next_program(handle, program))
                .mapToObj(BpfProgram::new)
                .toList();
    }

    public List<ObjectMap> maps() {
        return LongStream.iterate(
                        Libbpf.bpf_object__next_map(handle, 0),
                        map -> map != 0,
                        map -> Libbpf.bpf_object__next_map(handle, map))
                .mapToObj(ObjectMap::new)
                .toList();
    }

    public BpfProgram program(String wanted) throws BpfException {
        return named(wanted, "program", programs(), BpfProgram::name);
    }

    public ObjectMap map(String wanted) throws BpfException {
        return named(wanted, "map", maps(), ObjectMap::name);
    }

    /** Finds the candidate called {@code wanted}, or throws an error that lists the valid names. */
    public <T> T named(String wanted, String kind, List<T> candidates, Function<T, String> nameOf) throws BpfException {
        List<String> names = candidates.stream().map(nameOf).toList();
        if (!names.contains(wanted)) {
            throw new BpfException(
                    "find " + kind + " '" + wanted + "'",
                    name + " has none of that name",
                    Spelling.choose(wanted, names, "It has no " + kind + "s at all: remove the option."));
        }
        return candidates.get(names.indexOf(wanted));
    }

    /** The map that holds a section of globals, such as {@code .rodata}, or null. */
    public @Nullable ObjectMap section(String section) {
        long map = Libbpf.bpf_object__find_map_by_name(handle, section);
        return map == 0 ? null : new ObjectMap(map);
    }

    /** The object's types, or null if it was compiled without {@code -g}. */
    public @Nullable Btf btf() {
        long btf = Libbpf.bpf_object__btf(handle);
        int[] size = new int[1];
        long data = btf == 0 ? 0 : Libbpf.btf__raw_data(btf, size);
        if (data == 0) {
            return null;
        }
        byte[] raw = new byte[size[0]];
        NativeMemory.view(data, raw.length).get(raw);
        return Btf.parse(raw);
    }

    /** Turns off autoload for every program except these. */
    public void keepOnly(List<String> names) {
        programs().forEach(program -> program.setAutoload(names.contains(program.name())));
    }

    /** Creates the maps and loads the programs. */
    public void load() throws BpfException {
        // bpfjfr never registers struct_ops maps, and libbpf crashes on one that is declared like an ordinary map.
        if (maps().stream().anyMatch(map -> map.type() == BpfMap.STRUCT_OPS)) {
            throw new BpfException("load " + name, "it has a struct_ops map", "Load it with bpftool instead.");
        }
        List<String> warnings = new ArrayList<>();
        long result = Libbpf.capturing(warnings, () -> Libbpf.bpf_object__load(handle));
        if (result < 0) {
            String log = CStrings.read(verifierLog.bytes(), 0, VERIFIER_LOG_SIZE);
            throw LoadFailure.ofLoad(this, Errno.of(result), warnings, log);
        }
        // libbpf writes to the log only while loading.
        verifierLog.close();
    }

    @Override
    public void close() {
        resources.close();
    }
}
