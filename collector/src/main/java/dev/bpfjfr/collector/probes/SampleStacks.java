package dev.bpfjfr.collector.probes;

import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.linux.KernelSymbols;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.StringJoiner;

/** Names the kernel frames of the samples of one {@code probe=}. */
final class SampleStacks {
    private final KernelSymbols symbols = new KernelSymbols();
    private final int hitBytes;
    private final CMember count;
    private final List<CMember> frames;

    SampleStacks(CTypes types) {
        CMember sample = types.struct("sample");
        hitBytes = sample.member("hit").size();
        count = sample.member("frame_count");
        frames = sample.member("frames").elements();
    }

    /** Whether the sample was taken in the kernel. */
    boolean hasFrames(ByteBuffer data, int base) {
        return count.read(data, base) > 0;
    }

    /** A record of the layout, with the frames as text in place of their addresses. */
    RecordWriter named(Layout layout, ByteBuffer data, int base) {
        StringJoiner text = new StringJoiner("\n");
        for (int depth = 0; depth < count.read(data, base); depth++) {
            // All frames but the first are return addresses, which point past the call that is running.
            String name = symbols.nameOf(frames.get(depth).read(data, base) - (depth == 0 ? 0 : 1));
            text.add(name != null ? name : KernelSymbols.UNKNOWN);
        }
        return new RecordWriter(layout, data, base, hitBytes).set(CommonFields.KERNEL_STACK, text.toString());
    }
}
