package dev.bpfjfr.collector.programs;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Kallsyms;
import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.bpf.ProgramInfo;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Takes a program's details by the best means there is, and holds no descriptor afterwards. Any thread may use it. */
final class DetailReader {

    private static final int RING_BYTES = 8 << 20;
    private static final int COMPLETE_RING_BYTES = 32 << 20;

    private final @Nullable KernelCopier copier;
    private final boolean mayOpen;
    private int lastBtfId;
    private @Nullable ByteBuffer lastBtf;

    DetailReader(ProgramSettings settings, boolean mayOpen, FeatureContext context) {
        this.mayOpen = mayOpen;
        copier = startCopier(settings, context);
    }

    private static @Nullable KernelCopier startCopier(ProgramSettings settings, FeatureContext context) {
        boolean complete = settings.complete();
        BpfException failure = null;
        for (String hook :
                complete ? List.of(KernelCopier.ON_LOAD, KernelCopier.ON_SYSTEM_CALL) : List.of(KernelCopier.ON_LOAD)) {
            try {
                KernelCopier copier = new KernelCopier(hook, complete ? COMPLETE_RING_BYTES : RING_BYTES, context);
                context.report(new FeatureStatus(FeatureNames.PROGRAMS_COPY, complete, true, null));
                return copier;
            } catch (BpfException e) {
                failure = e;
            }
        }
        String reason = requireNonNull(failure)
                .whileTrying("catch programs that are closed at once")
                .getMessage();
        context.report(
                complete
                        ? new FeatureStatus(FeatureNames.PROGRAMS_COPY, true, false, reason)
                        : FeatureStatus.optional(
                                FeatureNames.PROGRAMS_COPY, reason + " programs=complete hooks system calls instead."));
        try {
            // Samples can be matched only with addresses.
            return settings.measuresCost() && !Kallsyms.showsAddresses()
                    ? new KernelCopier(null, RING_BYTES, context)
                    : null;
        } catch (BpfException e) {
            return null;
        }
    }

    /** Whether every load should give a capture, so that one without is a loss. */
    boolean seesLoads() {
        return copier != null && copier.seesLoads();
    }

    boolean mayOpen() {
        return mayOpen;
    }

    /** For a program whose load has just been announced. Null if it is gone, or may not be opened. */
    synchronized @Nullable ProgramDetails ofNew(int id) throws BpfException {
        ProgramDetails capture = copier == null ? null : copier.claim(id);
        capture = capture != null ? capture : ofLoaded(id);
        // A system call's hook runs after the announcement, but before the program can be closed.
        return capture != null || copier == null ? capture : copier.claim(id);
    }

    synchronized @Nullable ProgramDetails ofLoaded(int id) throws BpfException {
        try (Fd program = mayOpen ? HostPrograms.open(id) : null) {
            if (program == null) {
                return null;
            }
            ProgramInfo info = HostPrograms.info(program);
            ProgramDetails copy =
                    copier != null && info.functions().get(0).address() == null ? copier.copy(id, program) : null;
            if (copy != null) {
                return copy;
            }
            // An object's programs share their BTF, and are loaded one after the other.
            if (info.btfId() == lastBtfId) {
                return new ProgramDetails(info, lastBtf, true, null);
            }
            byte[] fetched = info.btfId() == 0 ? null : HostPrograms.btf(info.btfId());
            ByteBuffer btf = fetched == null ? null : ByteBuffer.wrap(fetched);
            boolean sharesBtf = Objects.equals(btf, lastBtf);
            lastBtf = sharesBtf ? lastBtf : btf;
            lastBtfId = info.btfId();
            return new ProgramDetails(info, lastBtf, sharesBtf, null);
        }
    }

    /** Removes the kernel's copy of a program, which may have arrived after bpf(2) gave the details. */
    synchronized @Nullable ProgramDetails takeCopy(int id) {
        return copier == null ? null : copier.claim(id);
    }
}
