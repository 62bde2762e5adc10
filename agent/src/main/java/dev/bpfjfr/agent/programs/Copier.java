package dev.bpfjfr.agent.programs;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.agent.collector.BuiltIn;
import dev.bpfjfr.agent.ctypes.Globals;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.linux.bpf.ProgramInfo;
import dev.bpfjfr.linux.bpf.ProgramParts;
import dev.bpfjfr.linux.bpf.ProgramParts.Part;
import dev.bpfjfr.linux.bpf.RingBuffer;
import dev.bpfjfr.linux.bpf.Tags;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.probe.Providers;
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
final class Copier {
    static final String ON_LOAD = "bpfjfr_copy_on_load";
    static final String ON_SYSTEM_CALL = "bpfjfr_copy_on_exit";

    private static final String ON_REQUEST = "bpfjfr_copy_on_request";
    private static final List<Part> PARTS = List.of(Part.values());
    private static final int BTF = 7;
    private static final int BEGIN = 8;
    private static final int END = 9;
    private static final int MAX_UNFINISHED = 8;
    private static final int MAX_UNCLAIMED_BYTES = 16 << 20;
    private static final int MAX_BTF_BYTES = 8 << 20;
    private static final int DIGEST_AT = 72;
    private static final int DIGEST_BYTES = 16;
    private static final int BTF_SIZE_AT = 88;

    private record Unfinished(ByteBuffer summary, Map<Integer, ByteArrayOutputStream> parts) {}

    private final RingBuffer ring;
    private final int requestFd;
    private final boolean seesLoads;
    private final MapAccess knownBtfs;
    private final Map<Integer, Unfinished> unfinished = new LinkedHashMap<>();
    private final Map<Integer, Capture> unclaimed = new LinkedHashMap<>();
    private final Map<ByteBuffer, ByteBuffer> btfs = new LinkedHashMap<>(16, 0.75f, true);
    private long btfBytes;
    private long unclaimedBytes;

    /** @param hook the program that sees loads, or null to copy only on request */
    Copier(@Nullable String hook, int ringBytes, Resources owner) throws BpfException {
        try (Resources opened = new Resources()) {
            BpfObject object = opened.own(BuiltIn.open("copy"));
            object.keepOnly(hook == null ? List.of(ON_REQUEST) : List.of(ON_REQUEST, hook));
            object.map("pieces").resize(ringBytes);
            new Globals(object).set("digest_key", new Random().nextLong() >>> 1);
            object.load();
            ring = RingBuffer.map(object.map("pieces").fd(), ringBytes, opened);
            knownBtfs = object.map("known_btfs").entries();
            requestFd = object.program(ON_REQUEST).fd();
            seesLoads = hook != null;
            if (hook != null) {
                Providers.ofSection(object.program(hook)).attach(object.program(hook), opened);
            }
            owner.own(opened.transfer());
        }
    }

    boolean seesLoads() {
        return seesLoads;
    }

    /** The copy of a program, if there is one. It is handed out once. */
    @Nullable
    Capture claim(int id) {
        ring.drain(this::onPiece, true);
        Capture capture = unclaimed.remove(id);
        unclaimedBytes -= capture == null ? 0 : capture.weight();
        return capture;
    }

    @Nullable
    Capture copy(int id, Fd program) {
        Capture capture = HostPrograms.runOnce(requestFd, program.number()) ? claim(id) : null;
        return capture == null ? null : new Capture(capture.info(), capture.btf(), capture.sharesBtf(), null);
    }

    private void onPiece(ByteBuffer data, int offset, int length) {
        int id = data.getInt(offset);
        int part = data.getInt(offset + 4);
        byte[] bytes = new byte[length - 8];
        data.get(offset + 8, bytes);
        Unfinished copy = unfinished.get(id);
        if (part == BEGIN) {
            // A copy that found the ring full never ends.
            unfinished.put(id, new Unfinished(ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN), new HashMap<>()));
            if (unfinished.size() > MAX_UNFINISHED) {
                unfinished.remove(unfinished.keySet().iterator().next());
            }
        } else if (copy != null && part == END) {
            unfinished.remove(id);
            finish(id, copy);
        } else if (copy != null) {
            int expected = part == BTF ? copy.summary.getInt(BTF_SIZE_AT) : bytes.length;
            copy.parts
                    .computeIfAbsent(part, first -> new ByteArrayOutputStream(expected))
                    .writeBytes(bytes);
        }
    }

    private void finish(int id, Unfinished copy) {
        ByteBuffer summary = copy.summary;
        int btfId = summary.getInt(20);
        ByteArrayOutputStream sentBtf = copy.parts.remove(BTF);
        ByteBuffer digest = summary.slice(DIGEST_AT, DIGEST_BYTES);
        ByteBuffer btf = btfId == 0 ? null : btfs.get(digest);
        boolean sharesBtf = btf != null;
        if (btf == null && sentBtf != null) {
            btf = ByteBuffer.wrap(sentBtf.toByteArray());
            remember(digest, btf);
        } else if (btf == null && btfId != 0) {
            // It was left out as known, just before it was forgotten.
            forget(digest);
            return;
        }
        Map<Part, byte[]> parts = new EnumMap<>(Part.class);
        copy.parts.forEach((part, content) -> parts.put(PARTS.get(part), content.toByteArray()));
        ProgramInfo info = new ProgramInfo(
                id,
                summary.getInt(16),
                Tags.read(summary, 8),
                CStrings.read(summary, 24, 16),
                btfId,
                summary.getLong(0),
                ProgramParts.functions(parts));
        Capture.Loader loader = new Capture.Loader(CStrings.read(summary, 40, 16), CStrings.read(summary, 56, 16));
        keep(new Capture(info, btf, sharesBtf, loader));
    }

    /** A copy that comes after bpf(2) has answered is never claimed, and in time makes room for newer ones. */
    private void keep(Capture capture) {
        Capture replaced = unclaimed.put(capture.info().id(), capture);
        unclaimedBytes += capture.weight() - (replaced == null ? 0 : replaced.weight());
        for (Iterator<Capture> oldest = unclaimed.values().iterator();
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
        byte[] key = new byte[DIGEST_BYTES];
        digest.get(0, key);
        knownBtfs.delete(key);
        ByteBuffer btf = btfs.remove(digest);
        btfBytes -= btf == null ? 0 : btf.limit();
    }
}
