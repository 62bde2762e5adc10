package dev.bpfjfr.jfr.hotspot.unwind;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.bpfjfr.jfr.hotspot.unwind.VmTypes.Member;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Finds the code at an address, and keeps what it has found. */
final class CodeCache {
    private static final int MAX_SITES = 16_384;
    private static final int MAX_HEAPS = 8;
    private static final int FREE_SEGMENT = 0xff;

    /** The segment map leads to a block's start in hops of up to 254 segments, and of fewer after blocks were joined. */
    private static final int MAX_HOPS = 4096;

    private static final int NAME_BYTES = 48;

    /** Without a segmented code cache, the JVM's stubs and a thousand adapters come before the first method. */
    private static final int BLOBS_TO_CHECK = 4096;

    private record Heap(long start, long end, long segmentMap, int segmentShift) {}

    private final Memory memory;
    private final Nmethods nmethods;
    private final LongSupplier clock;
    private final List<Heap> heaps = new ArrayList<>();
    private final int blockHeaderBytes;
    private final int nmethodBytes;
    private final Member blockUsed;
    private final Member blockLength;
    private final Member name;
    private final Member size;
    private final Member frameWords;
    private final Member compileId;
    private final NavigableMap<Long, Blob> blobs = new TreeMap<>();
    private final Map<Long, Site> sites = new HashMap<>();
    private final Map<Long, String> names = new HashMap<>();

    CodeCache(VmTypes vm, Memory memory, Nmethods nmethods, LongSupplier clock) throws Refusal {
        this.memory = memory;
        this.nmethods = nmethods;
        this.clock = clock;
        blockHeaderBytes = vm.size("HeapBlock");
        nmethodBytes = vm.size("nmethod");
        blockUsed = vm.member("HeapBlock::Header._used");
        blockLength = vm.member("HeapBlock::Header._length");
        name = vm.member("CodeBlob._name");
        size = vm.member("CodeBlob._size");
        frameWords = vm.member("CodeBlob._frame_size");
        compileId = vm.member("nmethod._compile_id");
        long list = vm.member("CodeCache._heaps").of(memory, 0);
        long count = Math.min(MAX_HEAPS, vm.member("GrowableArrayBase._len").of(memory, list));
        Member low = vm.member("VirtualSpace._low_boundary");
        for (int i = 0; i < count; i++) {
            long heap = memory.readWord(vm.member("GrowableArray<int>._data").of(memory, list) + (long) Long.BYTES * i);
            long space = heap + vm.place("CodeHeap._memory");
            heaps.add(new Heap(
                    low.of(memory, space),
                    vm.member("VirtualSpace._high_boundary").of(memory, space),
                    low.of(memory, heap + vm.place("CodeHeap._segmap")),
                    (int) vm.member("CodeHeap._log2_segment_size").of(memory, heap)));
        }
    }

    boolean contains(long pc) {
        return heapOf(pc) != null;
    }

    private @Nullable Heap heapOf(long pc) {
        for (int i = 0; i < heaps.size(); i++) {
            if (pc >= heaps.get(i).start && pc < heaps.get(i).end) {
                return heaps.get(i);
            }
        }
        return null;
    }

    /** It may be stale. See {@link #areCurrent}. */
    Site siteAt(long pc) throws Refusal {
        Site site = sites.get(pc);
        if (site == null) {
            if (sites.size() >= MAX_SITES) {
                forget();
            }
            Blob blob = blobAt(pc);
            site = new Site(pc, blob, blob.nmethod == null ? null : nmethods.framesAt(blob.nmethod, pc));
            sites.put(pc, site);
        }
        return site;
    }

    private Blob blobAt(long pc) throws Refusal {
        Map.Entry<Long, Blob> below = blobs.floorEntry(pc);
        if (below != null && pc < below.getValue().end) {
            Blob known = below.getValue();
            // Its tables are about to be read, so it has to be there now.
            if (identity(memory.read(known.block, blockHeaderBytes + nmethodBytes), 0, known.nmethod != null)
                    == known.identity) {
                return known;
            }
            forget();
        }
        Blob blob = readBlob(blockOf(pc));
        Refusal.unless(pc < blob.end, "an address between blobs");
        if (!blobs.subMap(blob.block, blob.end).isEmpty()) {
            forget();
        }
        blobs.put(blob.block, blob);
        return blob;
    }

    private long blockOf(long pc) throws Refusal {
        Heap heap = heapOf(pc);
        if (heap == null) {
            throw new Refusal("an address outside the code cache");
        }
        long segment = (pc - heap.start) >> heap.segmentShift;
        for (int hops = 0; hops < MAX_HOPS && segment >= 0; hops++) {
            int back =
                    Byte.toUnsignedInt(memory.read(heap.segmentMap + segment, 1).get(0));
            Refusal.unless(back != FREE_SEGMENT, "unused code cache");
            if (back == 0) {
                return heap.start + (segment << heap.segmentShift);
            }
            segment -= back;
        }
        throw new Refusal("a block without a start");
    }

    private Blob readBlob(long block) throws Refusal {
        long now = clock.getAsLong();
        ByteBuffer header = memory.read(block, blockHeaderBytes + nmethodBytes);
        Refusal.unless(blockUsed.in(header) != 0, "freed code");
        long address = block + blockHeaderBytes;
        ByteBuffer blob = header.slice(blockHeaderBytes, nmethodBytes).order(LITTLE_ENDIAN);
        String kind = nameAt(name.in(blob));
        boolean isMethod = kind.equals("nmethod") || kind.equals("native nmethod");
        Refusal.unless(size.in(blob) > 0, "an empty blob");
        return new Blob(
                block,
                address + size.in(blob),
                kind,
                (int) Math.max(0, Math.min(Memory.MAX_READ_BYTES, Long.BYTES * frameWords.in(blob))),
                isMethod ? nmethods.read(address, blob) : null,
                identity(header, 0, isMethod),
                now);
    }

    private long identity(ByteBuffer blocks, int at, boolean isMethod) {
        long id = isMethod ? compileId.in(blocks, at + blockHeaderBytes) : size.in(blocks, at + blockHeaderBytes);
        return blockUsed.in(blocks, at) == 0 ? 0 : name.in(blocks, at + blockHeaderBytes) ^ (id << Integer.SIZE);
    }

    private String nameAt(long address) throws Refusal {
        String known = names.get(address);
        if (known == null) {
            String text = ISO_8859_1.decode(memory.read(address, NAME_BYTES)).toString();
            known = text.substring(0, Math.max(0, text.indexOf(0) < 0 ? NAME_BYTES : text.indexOf(0)));
            names.put(address, known);
        }
        return known;
    }

    /** Whether none of the blobs has been freed since it was read. If one has, all that is kept is dropped. */
    boolean areCurrent(List<Blob> used) {
        long now = clock.getAsLong();
        long[] blocks = new long[used.size()];
        Arrays.setAll(blocks, i -> used.get(i).block);
        int stride = blockHeaderBytes + nmethodBytes;
        ByteBuffer headers = blocks.length == 0 ? null : memory.tryGather(blocks, stride);
        for (int i = 0; i < blocks.length; i++) {
            Blob blob = used.get(i);
            if (headers == null || identity(headers, i * stride, blob.nmethod != null) != blob.identity) {
                forget();
                return false;
            }
            blob.seenAt = now;
        }
        return true;
    }

    void forget() {
        blobs.clear();
        sites.clear();
        names.clear();
    }

    /** Decodes the first compiled methods, which shows that their layout is understood. A JVM may have none. */
    void check() throws Refusal {
        Refusal last = null;
        for (Heap heap : heaps) {
            long block = heap.start;
            for (int i = 0; i < BLOBS_TO_CHECK; i++) {
                ByteBuffer header = memory.tryRead(block, blockHeaderBytes);
                if (header == null || blockLength.in(header) == 0) {
                    break;
                }
                try {
                    Nmethod nmethod = blockUsed.in(header) == 0 ? null : readBlob(block).nmethod;
                    if (nmethod != null && !nmethod.method().isNative && nmethods.check(nmethod) > 0) {
                        return;
                    }
                } catch (Refusal e) {
                    // It may be dead, or still in the making.
                    last = e;
                }
                block += blockLength.in(header) << heap.segmentShift;
            }
        }
        if (last != null) {
            throw last;
        }
    }
}
