package dev.bpfjfr.linux;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Resolves kernel addresses to function names. There are some 150,000 names, so they are packed into arrays. */
public final class KernelSymbols {
    /** Stands in a stack for a frame that has no name. */
    public static final String UNKNOWN = "[unknown]";

    /** kallsyms gives no sizes. An address further than this into a function is more likely in unlisted code. */
    private static final int MAX_FUNCTION_BYTES = 32 << 10;

    private final long[] addresses;
    private final int[] nameEnds;
    private final String names;

    /**
     * Resolves nothing if the kernel hides addresses. BPF programs are left out, since their symbols would go stale.
     */
    public KernelSymbols() {
        List<Kallsyms.Symbol> symbols = Kallsyms.functions().stream()
                .filter(symbol ->
                        symbol.address() != 0 && !symbol.name().matches("bpf_(prog_\\p{XDigit}{16}|trampoline_\\d).*"))
                .sorted(Comparator.comparingLong(Kallsyms.Symbol::address))
                .toList();
        addresses = symbols.stream().mapToLong(Kallsyms.Symbol::address).toArray();
        nameEnds = new int[addresses.length];
        StringBuilder all = new StringBuilder();
        for (int i = 0; i < nameEnds.length; i++) {
            nameEnds[i] = all.append(symbols.get(i).name()).length();
        }
        names = all.toString();
    }

    public @Nullable String nameOf(long address) {
        int found = Arrays.binarySearch(addresses, address);
        int index = found >= 0 ? found : -found - 2;
        if (index < 0 || address - addresses[index] > MAX_FUNCTION_BYTES) {
            return null;
        }
        return names.substring(index == 0 ? 0 : nameEnds[index - 1], nameEnds[index]);
    }
}
