package dev.bpfjfr.agent.programs;

import dev.bpfjfr.linux.perf.SideBand;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is remembered of a loaded program. Its functions and BTF are not: the kernel can tell them again. */
final class Program {
    /** A function's symbol is this, its tag, and for a named function an underscore and the name. */
    static final String SYMBOL_PREFIX = "bpf_prog_";

    final int id;
    final String tag;

    @Nullable
    String name;

    @Nullable
    String type;

    @Nullable
    Integer btfId;

    @Nullable
    Integer btfDataId;

    @Nullable
    Integer loaderPid;

    @Nullable
    String loaderName;

    boolean complete;
    boolean own;
    boolean namedInChunk;

    /** All that is known of the functions of a program that could not be opened. */
    List<SideBand.Symbol> symbols = List.of();

    Program(int id, String tag) {
        this.id = id;
        this.tag = tag;
    }

    static String tagOf(SideBand.Symbol symbol) {
        return symbol.name().substring(SYMBOL_PREFIX.length()).split("_", 2)[0];
    }

    static @Nullable String nameOf(SideBand.Symbol symbol) {
        String[] parts = symbol.name().substring(SYMBOL_PREFIX.length()).split("_", 2);
        return parts.length == 2 ? parts[1] : null;
    }
}
