package dev.bpfjfr.linux.libbpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.Links;
import dev.bpfjfr.linux.sys.Libbpf;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** A program of a {@link BpfObject}. */
public final class BpfProgram {
    private static final short CALL_HELPER = 0x85;

    private final long handle;

    BpfProgram(long handle) {
        this.handle = handle;
    }

    public String name() {
        return Libbpf.bpf_program__name(handle);
    }

    public String section() {
        return Libbpf.bpf_program__section_name(handle);
    }

    /** Valid once the object is loaded. */
    public int fd() {
        return Libbpf.bpf_program__fd(handle);
    }

    /** libbpf's autoload flag. It starts false for a section whose name begins with {@code ?}. */
    public boolean autoload() {
        return Libbpf.bpf_program__autoload(handle) != 0;
    }

    public void setAutoload(boolean autoload) {
        Libbpf.bpf_program__set_autoload(handle, autoload);
    }

    /** 0 if libbpf does not know the program's section. */
    public int type() {
        return Libbpf.bpf_program__type(handle);
    }

    public void setType(int type) {
        Libbpf.bpf_program__set_type(handle, type);
    }

    /** Sets the target of a BTF-typed program, and returns whether the kernel has it. */
    public boolean setAttachTarget(String target) {
        return Libbpf.capturing(new ArrayList<>(), () -> Libbpf.bpf_program__set_attach_target(handle, 0, target)) == 0;
    }

    /** Whether the program calls a helper. Once it is loaded, that includes its subprograms. */
    public boolean calls(int helper) {
        int count = (int) Libbpf.bpf_program__insn_cnt(handle);
        ByteBuffer code = NativeMemory.view(Libbpf.bpf_program__insns(handle), count * Long.BYTES);
        return IntStream.range(0, count)
                .anyMatch(
                        i -> code.getShort(i * Long.BYTES) == CALL_HELPER && code.getInt(i * Long.BYTES + 4) == helper);
    }

    /** Runs an {@code iter/} program once over all its objects, and returns what it wrote. */
    public byte[] iterate() throws BpfException {
        try (Resources links = new Resources()) {
            return Links.runIterator(attachIterator(links));
        }
    }

    /** Returns the descriptor of a link that {@link Links} can run repeatedly. */
    public int attachIterator(Resources owner) throws BpfException {
        return Libbpf.bpf_link__fd(link(owner, () -> Libbpf.bpf_program__attach(handle), "Use Linux 5.10 or newer."));
    }

    /** @param pid the only process to trace, or -1 for all */
    public void attachUsdt(Path binary, String provider, String name, int pid, Resources owner) throws BpfException {
        link(
                owner,
                () -> Libbpf.bpf_program__attach_usdt(handle, pid, binary.toString(), provider, name, 0),
                "The program must include bpf/usdt.bpf.h.");
    }

    private long link(Resources owner, LongSupplier attach, String remedy) throws BpfException {
        List<String> warnings = new ArrayList<>();
        long link = Libbpf.capturing(warnings, () -> Libbpf.orError(attach.getAsLong()));
        if (link < 0) {
            throw LoadFailure.ofAttach(name(), Errno.of(link), warnings, remedy);
        }
        owner.own(() -> Libbpf.bpf_link__destroy(link));
        return link;
    }
}
