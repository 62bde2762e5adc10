package dev.bpfjfr.agent.programs;

import dev.bpfjfr.agent.collector.Output;
import dev.bpfjfr.layout.RecordWriter;
import dev.bpfjfr.linux.KernelClock;
import java.lang.ref.SoftReference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is remembered of a program. Its source lines, code and BTF are not: the kernel can tell them again. */
final class Program {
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

    /** JSON, or null until they have been looked up. */
    @Nullable
    String attachments;

    @Nullable
    String maps;

    /** On the {@link KernelClock}. */
    long loadedAt;

    long unloadedAt = Long.MAX_VALUE;
    boolean complete;
    boolean own;

    /** Whether this chunk has a {@code bpf.Program} event that is still true. */
    boolean namedInChunk;

    boolean functionsInChunk;

    /** Without their lines and instructions. */
    List<Code> functions = List.of();

    /** With them, for as long as the heap has room, so that samples can be explained after the program has gone. */
    SoftReference<@Nullable List<Code>> fullFunctions = new SoftReference<>(null);

    Program(int id, String tag) {
        this.id = id;
        this.tag = tag;
    }

    RecordWriter describe(Output output) {
        return output.newRecord()
                .set("programId", id)
                .set("programName", name)
                .set("programType", type)
                .set("tag", tag)
                .set("btfId", btfId)
                .set("btfDataId", btfDataId)
                .set("loadTime", KernelClock.toEpochMillis(loadedAt))
                .set("loaderPid", loaderPid)
                .set("loaderName", loaderName)
                .set("complete", complete)
                .set("own", own);
    }
}
