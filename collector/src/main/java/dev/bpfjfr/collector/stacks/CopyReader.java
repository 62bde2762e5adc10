package dev.bpfjfr.collector.stacks;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.protocol.stacks.StackCopy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the records of type {@code struct bpfjfr_stack_copy}, and puts a stack together with its chunks. */
final class CopyReader {
    /** Chunks wait only for the rest of one program's run, so more than this many are of stacks that were dropped. */
    private static final int MAX_WAITING = 64;

    private final int headerBytes;
    private final CMember id;
    private final CMember time;
    private final CMember unloadedClasses;
    private final CMember address;
    private final CMember length;
    private final CMember isTruncated;
    private final CMember chunkEnd;
    private final CMember hasChunks;
    private final CMember pc;
    private final CMember sp;
    private final CMember fp;
    private final CMember lr;
    private final CMember bcp;
    private final CMember anchorSp;
    private final CMember anchorPc;
    private final CMember anchorFp;
    private final CMember virtualThreadId;
    private final CMember name;
    private final CMember nameLength;
    private final CMember nameIsUtf16;
    private final Map<Long, List<StackCopy.Chunk>> waiting = new LinkedHashMap<>();

    CopyReader(CMember copy) {
        headerBytes = copy.size();
        id = copy.member("id");
        time = copy.member("time_ns");
        unloadedClasses = copy.member("unloaded_classes");
        address = copy.member("address");
        length = copy.member("length");
        isTruncated = copy.member("is_truncated");
        chunkEnd = copy.member("chunk_end");
        hasChunks = copy.member("has_chunks");
        pc = copy.member("pc");
        sp = copy.member("sp");
        fp = copy.member("fp");
        lr = copy.member("lr");
        bcp = copy.member("bcp");
        anchorSp = copy.member("anchor_sp");
        anchorPc = copy.member("anchor_pc");
        anchorFp = copy.member("anchor_fp");
        virtualThreadId = copy.member("virtual_thread_id");
        name = copy.member("name");
        nameLength = copy.member("name_length");
        nameIsUtf16 = copy.member("name_is_utf16");
    }

    /** Null for a chunk, which is kept for its stack. */
    @Nullable
    StackCopy read(ByteBuffer data, int base) {
        long key = id.read(data, base);
        ByteBuffer bytes =
                data.slice(base + headerBytes, length.readInt(data, base)).order(LITTLE_ENDIAN);
        if (chunkEnd.read(data, base) != 0) {
            if (waiting.size() >= MAX_WAITING) {
                waiting.remove(waiting.keySet().iterator().next());
            }
            ByteBuffer kept =
                    ByteBuffer.allocate(bytes.limit()).put(bytes).flip().order(LITTLE_ENDIAN);
            waiting.computeIfAbsent(key, first -> new ArrayList<>())
                    .add(new StackCopy.Chunk(kept, chunkEnd.readInt(data, base)));
            return null;
        }
        List<StackCopy.Chunk> chunks = waiting.isEmpty() ? null : waiting.remove(key);
        boolean heapWasStill = hasChunks.read(data, base) != 0;
        return new StackCopy(
                key,
                time.read(data, base),
                unloadedClasses.read(data, base),
                new StackCopy.Registers(
                        pc.read(data, base),
                        sp.read(data, base),
                        fp.read(data, base),
                        lr.read(data, base),
                        bcp.read(data, base)),
                anchorSp.read(data, base) == 0
                        ? null
                        : new StackCopy.Anchor(
                                anchorSp.read(data, base), anchorPc.read(data, base), anchorFp.read(data, base)),
                address.read(data, base),
                bytes,
                isTruncated.read(data, base) != 0,
                heapWasStill && chunks != null ? chunks : List.of(),
                heapWasStill ? virtualThread(data, base) : null);
    }

    private StackCopy.@Nullable VirtualThread virtualThread(ByteBuffer data, int base) {
        long threadId = virtualThreadId.read(data, base);
        return threadId == 0
                ? null
                : new StackCopy.VirtualThread(
                        threadId,
                        data.slice(base + name.offset(), nameLength.readInt(data, base)),
                        nameIsUtf16.read(data, base) != 0);
    }
}
