package dev.bpfjfr.collector.programs;

import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.linux.bpf.Attachment;
import dev.bpfjfr.linux.bpf.MapInfo;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import dev.bpfjfr.protocol.layout.RecordWriter;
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

    /** Its links and perf attachments. Like the maps, null until they have been looked up. */
    @Nullable
    List<Attachment> links;

    @Nullable
    List<MapInfo> maps;

    /** As its last {@code bpf.Program} event had them. */
    @Nullable
    ProgramLists listed;

    /** As this chunk's last {@code bpf.ProgramReferences} event had them. */
    References references = References.NONE;

    /** On the {@link KernelClock}. */
    long loadedAt;

    long unloadedAt = Long.MAX_VALUE;
    boolean complete;
    boolean loadSeen;
    boolean own;
    boolean sampled;

    /** Whether this chunk has a {@code bpf.Program} event for it. */
    boolean listedInChunk;

    boolean functionsInChunk;

    /** Without their lines and instructions. */
    List<FunctionCode> functions = List.of();

    /** With them, for as long as the heap has room, so that samples can be explained after the program has gone. */
    SoftReference<@Nullable List<FunctionCode>> fullFunctions = new SoftReference<>(null);

    Program(int id, String tag) {
        this.id = id;
        this.tag = tag;
    }

    /** The agent's own code and BTF would be most of a short recording, and serve only to explain samples. */
    boolean omitsDetails() {
        return !sampled && ProgramEvents.isBuiltIn(own, name);
    }

    RecordWriter describe(Output output) {
        return output.newRecord()
                .set(ProgramEvents.PROGRAM_ID, id)
                .set(ProgramEvents.PROGRAM_NAME, name)
                .set(ProgramEvents.PROGRAM_TYPE, type)
                .set(ProgramEvents.TAG, tag)
                .set(ProgramEvents.BTF_ID, btfId)
                .set(ProgramEvents.BTF_DATA_ID, btfDataId)
                .set(ProgramEvents.LOAD_TIME, KernelClock.toEpochMillis(loadedAt))
                .set(ProgramEvents.LOADER_PID, loaderPid)
                .set(ProgramEvents.LOADER_NAME, loaderName)
                .set(ProgramEvents.COMPLETE, complete)
                .set(ProgramEvents.OWN, own);
    }
}
