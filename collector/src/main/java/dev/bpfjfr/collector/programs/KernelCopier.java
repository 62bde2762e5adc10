package dev.bpfjfr.collector.programs;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.core.BuiltIn;
import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.ctypes.CEnum;
import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.collector.ctypes.Globals;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.linux.bpf.ProgramInfo;
import dev.bpfjfr.linux.bpf.ProgramParts;
import dev.bpfjfr.linux.bpf.ProgramParts.Part;
import dev.bpfjfr.linux.bpf.RingBuffer;
import dev.bpfjfr.linux.bpf.Tags;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.sys.Fd;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** The Java side of {@code copy.bpf.c}. Its copies hold kernel addresses, whatever kptr_restrict says. Not thread-safe. */
final class KernelCopier {
    static final String ON_LOAD = "bpfjfr_copy_on_load";
    static final String ON_SYSTEM_CALL = "bpfjfr_copy_on_exit";

    private static final String ON_REQUEST = "bpfjfr_copy_on_request";

    private static final int MAX_UNFINISHED = 8;
    private static final int MAX_UNCLAIMED_BYTES = 16 << 20;
    private static final int MAX_BTF_BYTES = 8 << 20;

    private record Unfinished(ByteBuffer summary, Map<Integer, ByteArrayOutputStream> parts) {}

    /** The offsets and part numbers of the pieces. */
    private static final class Pieces {
        final CMember programId;
        final CMember part;
        final int bytesAt;
        final CMember summary;
        final Map<Integer, Part> arrays;
        final int btf;
        final int begin;
        final int end;

        Pieces(CTypes types) {
            CMember piece = types.struct("piece");
            programId = piece.member("program_id");
            part = piece.member("part");
            bytesAt = piece.member("bytes").offset();
            summary = types.struct("begin").member("summary");
            CEnum parts = part.asEnum();
            arrays = parts.matching(Part.values());
            btf = parts.value("BTF");
            begin = parts.value("BEGIN");
            end = parts.value("END");
        }
    }

    /** The members of {@code struct summary}. */
    private static final class Summary {
        final CMember loadTime;
        final CMember tag;
        final CMember type;
        final CMember name;
        final CMember process;
        final CMember thread;
        final CMember btfId;
        final CMember btfDigest;
        final CMember btfSize;

        Summary(CMember summary) {
            loadTime = summary.member("load_time");
            tag = summary.member("tag");
            type = summary.member("type");
            name = summary.member("name");
            process = summary.member("process");
            thread = summary.member("thread");
            btfId = summary.member("btf_id");
            btfDigest = summary.member("digest");
            btfSize = summary.member("btf_size");
        }
    }

    private final Pieces pieces;
    private final Summary members;
    private final RingBuffer ring;
    private final int requestFd;
    private final boolean seesLoads;
    private final MapAccess knownBtfs;
    private final Map<Integer, Unfinished> unfinished = new LinkedHashMap<>();
    private final Map<Integer, ProgramDetails> unclaimed = new LinkedHashMap<>();
    private final Map<ByteBuffer, ByteBuffer> btfs = new LinkedHashMap<>(16, 0.75f, true);
    private long btfBytes;
    private long unclaimedBytes;

    /** @param hook the program that sees loads, or null to copy only on request */
    KernelCopier(@Nullable String hook, int ringBytes, FeatureContext context) throws BpfException {
        try (Resources opened = new Resources()) {
            BpfObject object = opened.own(BuiltIn.open("copy"));
            object.keepOnly(hook == null ? List.of(ON_REQUEST) : List.of(ON_REQUEST, hook));
            object.map("pieces").resize(ringBytes);
            new Globals(object).set("digest_key", new Random().nextLong() >>> 1);
            CTypes types = CTypes.of(object);
            pieces = new Pieces(types);
            members = new Summary(types.struct("summary"));
            object.load();
            ring = RingBuffer.map(object.map("pieces").fd(), ringBytes, opened);
            knownBtfs = object.map("known_btfs").entries();
            requestFd = object.program(ON_REQUEST).fd();
            seesLoads = hook != null;
            if (hook != null) {
                BuiltIn.attach(object.program(hook), context.tracee(), opened);
            }
            context.resources().own(opened.transfer());
        }
    }

    boolean seesLoads() {
        return seesLoads;
    }

    /** The copy of a program, if there is one. It is handed out once. */
    @Nullable
    ProgramDetails claim(int id) {
        ring.drain(this::onPiece, true);
        ProgramDetails capture = unclaimed.remove(id);
        unclaimedBytes -= capture == null ? 0 : capture.weight();
        return capture;
    }

    @Nullable
    ProgramDetails copy(int id, Fd program) {
        ProgramDetails capture = HostPrograms.runOnce(requestFd, program.number()) ? claim(id) : null;
        return capture == null ? null : new ProgramDetails(capture.info(), capture.btf(), capture.sharesBtf(), null);
    }

    private void onPiece(ByteBuffer data, int offset, int length) {
        int id = pieces.programId.readInt(data, offset);
        int part = pieces.part.readInt(data, offset);
        int from = part == pieces.begin ? pieces.summary.offset() : pieces.bytesAt;
        byte[] bytes = new byte[length - from];
        data.get(offset + from, bytes);
        Unfinished copy = unfinished.get(id);
        if (part == pieces.begin) {
            // A copy that found the ring full never ends.
            unfinished.put(id, new Unfinished(ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN), new HashMap<>()));
            if (unfinished.size() > MAX_UNFINISHED) {
                unfinished.remove(unfinished.keySet().iterator().next());
            }
        } else if (copy != null && part == pieces.end) {
            unfinished.remove(id);
            finish(id, copy);
        } else if (copy != null) {
            int expected = part == pieces.btf ? members.btfSize.readInt(copy.summary, 0) : bytes.length;
            copy.parts
                    .computeIfAbsent(part, first -> new ByteArrayOutputStream(expected))
                    .writeBytes(bytes);
        }
    }

    private void finish(int id, Unfinished copy) {
        ByteBuffer summary = copy.summary;
        int btfId = members.btfId.readInt(summary, 0);
        ByteArrayOutputStream sentBtf = copy.parts.remove(pieces.btf);
        ByteBuffer digest = members.btfDigest.slice(summary, 0);
        ByteBuffer btf = btfId == 0 ? null : btfs.get(digest);
        boolean sharesBtf = btf != null;
        if (btf == null && sentBtf != null) {
            btf = ByteBuffer.wrap(sentBtf.toByteArray());
            remember(digest, btf);
        } else if (btf == null && btfId != 0) {
            // The kernel left the BTF out because it was cached here, but it has been evicted since.
            forget(digest);
            return;
        }
        Map<Part, byte[]> parts = new EnumMap<>(Part.class);
        copy.parts.forEach(
                (part, content) -> parts.put(requireNonNull(pieces.arrays.get(part)), content.toByteArray()));
        ProgramInfo info = new ProgramInfo(
                id,
                members.type.readInt(summary, 0),
                Tags.read(summary, members.tag.offset()),
                members.name.readText(summary, 0),
                btfId,
                members.loadTime.read(summary, 0),
                ProgramParts.functions(parts));
        ProgramDetails.Loader loader =
                new ProgramDetails.Loader(members.process.readText(summary, 0), members.thread.readText(summary, 0));
        keep(new ProgramDetails(info, btf, sharesBtf, loader));
    }

    /** A copy that arrives after bpf(2) has given the details is never claimed, so the oldest are evicted. */
    private void keep(ProgramDetails capture) {
        ProgramDetails replaced = unclaimed.put(capture.info().id(), capture);
        unclaimedBytes += capture.weight() - (replaced == null ? 0 : replaced.weight());
        for (Iterator<ProgramDetails> oldest = unclaimed.values().iterator();
                unclaimedBytes > MAX_UNCLAIMED_BYTES;
                oldest.remove()) {
            unclaimedBytes -= oldest.next().weight();
        }
    }

    private void remember(ByteBuffer digest, ByteBuffer btf) {
        btfs.put(digest, btf);
        btfBytes += btf.limit();
        while (btfBytes > MAX_BTF_BYTES) {
            forget(btfs.keySet().iterator().next());
        }
    }

    private void forget(ByteBuffer digest) {
        byte[] key = new byte[digest.limit()];
        digest.get(0, key);
        knownBtfs.delete(key);
        ByteBuffer btf = btfs.remove(digest);
        btfBytes -= btf == null ? 0 : btf.limit();
    }
}
