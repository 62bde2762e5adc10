package dev.bpfjfr.linux.libbpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.Links;
import dev.bpfjfr.linux.sys.Libbpf;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A program of a {@link BpfObject}. */
public final class BpfProgram {
    private static final int UPROBE_OPTIONS_SIZE = 40;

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

    /** False for a section that starts with {@code ?}, and after {@link #skip()}. */
    public boolean isWanted() {
        return Libbpf.bpf_program__autoload(handle);
    }

    public void skip() {
        Libbpf.bpf_program__set_autoload(handle, false);
    }

    /** Runs an {@code iter/} program once over all its objects. */
    public void iterate() throws BpfException {
        try (Resources links = new Resources()) {
            long link = link(links, () -> Libbpf.bpf_program__attach(handle), "Use Linux 5.10 or newer.");
            Links.runIterator(Libbpf.bpf_link__fd(link));
        }
    }

    /**
     * Attaches at {@code offset} in {@code function}, or in the file if that is null.
     *
     * @param pid the only process to trace, or -1 for all
     */
    public void attachUprobe(
            Path binary, @Nullable String function, long offset, boolean atReturn, int pid, Resources owner)
            throws BpfException {
        try (NativeMemory options = NativeMemory.zeroed(UPROBE_OPTIONS_SIZE);
                NativeMemory name = function == null ? null : NativeMemory.cString(function)) {
            options.bytes()
                    .putLong(0, UPROBE_OPTIONS_SIZE)
                    .put(24, (byte) (atReturn ? 1 : 0))
                    .putLong(32, name == null ? 0 : name.address());
            link(
                    owner,
                    () -> Libbpf.bpf_program__attach_uprobe_opts(
                            handle, pid, binary.toString(), offset, options.address()),
                    "Check the function's name with 'nm -D " + binary + "'.");
        }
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
