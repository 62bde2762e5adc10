package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelSymbols;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Turns return addresses into a stack as text. The kernel is asked once for each. */
final class KernelStacks {

    private static final int MAX_NAMES = 8192;
    private static final int MAX_TEXTS = 512;
    private static final List<String> TRACING = List.of("bpf_prog_", "bpf_trace_run", "__bpf_trace_", "__traceiter_");

    private final StallPrograms programs;
    private final Map<Long, String> names = new HashMap<>();
    private final Map<LongBuffer, String> texts = new HashMap<>();

    KernelStacks(StallPrograms programs) {
        this.programs = programs;
    }

    @Nullable
    String text(LongBuffer addresses) throws BpfException {
        String text = texts.get(addresses);
        if (text == null) {
            if (names.size() > MAX_NAMES || texts.size() > MAX_TEXTS) {
                forget();
            }
            text = join(addresses.array());
            texts.put(addresses, text);
        }
        return text.isEmpty() ? null : text;
    }

    private String join(long[] addresses) throws BpfException {
        List<Long> unnamed = new ArrayList<>();
        for (long address : addresses) {
            if (address != 0 && !names.containsKey(address)) {
                unnamed.add(address);
            }
        }
        int batch = programs.addressesAtOnce();
        for (int from = 0; from < unnamed.size(); from += batch) {
            learn(unnamed.subList(from, Math.min(from + batch, unnamed.size())));
        }
        StringJoiner text = new StringJoiner("\n");
        for (long address : addresses) {
            String name = names.getOrDefault(address, KernelSymbols.UNKNOWN);
            if (text.length() > 0 || TRACING.stream().noneMatch(name::startsWith)) {
                text.add(name);
            }
        }
        return text.toString();
    }

    // A line is "vfs_read+0x9c/0x310", or the bare address, which a recording must not reveal.
    private void learn(List<Long> addresses) throws BpfException {
        List<String> lines = programs.nameAddresses(addresses);
        for (int i = 0; i < Math.min(addresses.size(), lines.size()); i++) {
            int end = lines.get(i).indexOf('+');
            names.put(
                    addresses.get(i),
                    end < 0 ? KernelSymbols.UNKNOWN : lines.get(i).substring(0, end));
        }
    }

    /** Drops the cached names, since a kernel module that is loaded later may get the same addresses. */
    void forget() {
        names.clear();
        texts.clear();
    }
}
