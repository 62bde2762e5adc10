package dev.bpfjfr.collector.stacks;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelVersion;
import dev.bpfjfr.linux.bpf.RingBuffer;
import dev.bpfjfr.linux.libbpf.ObjectMap;
import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.stacks.StackLayout;
import dev.bpfjfr.protocol.stacks.StackMode;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The two maps that {@code bpfjfr.h} gives an object for its stacks: it fills in the settings, and drains the copies. */
public final class StackRing implements Source, RingBuffer.Handler {
    public static final String SETTINGS = "bpfjfr_stack_settings";
    public static final String COPIES = "bpfjfr_stack_copies";

    /** For {@code stack=auto}, which promises 1,000 a second. */
    private static final Rate AUTO = new Rate(1250, 2500);

    private static final int ALL_RINGS_BYTES = 32 << 20;
    private static final int MIN_RING_BYTES = 2 << 20;

    /** More than a ring holds, so only ids whose records were dropped make it this many. */
    private static final int MAX_UNCLAIMED = 1 << 15;

    private final FeatureContext context;
    private final @Nullable String lossSource;
    private final CMember format;
    private final ByteBuffer settings;
    private final CopyReader reader;
    private final RingBuffer ring;
    private final Set<Long> unclaimed = new HashSet<>();
    private @Nullable StackLayout layout;
    private boolean hasTried;
    private long reportedDrops;

    /** @param lossSource names the stacks that found the ring full, if the user is to hear of them */
    public StackRing(
            CTypes types, ObjectMap settingsMap, ObjectMap copies, @Nullable String lossSource, FeatureContext context)
            throws BpfException {
        this.context = context;
        this.lossSource = lossSource;
        format = types.struct(SETTINGS);
        reader = new CopyReader(types.struct("bpfjfr_stack_copy"));
        settings = settingsMap.liveValue(context.resources());
        ring = RingBuffer.map(copies.fd(), copies.maxEntries(), context.resources());
        format.member("wake_after_bytes").write(settings, 0, copies.maxEntries() / 16);
        context.watch(copies.fd());
    }

    /** For the stacks of a {@code probe=} or {@code load=}. */
    public static StackRing of(
            String feature, StackMode mode, CTypes types, ObjectMap settings, ObjectMap copies, FeatureContext context)
            throws BpfException {
        StackRing stacks = new StackRing(
                types, settings, copies, mode == StackMode.ON ? "Java stacks of " + feature : null, context);
        if (mode == StackMode.AUTO) {
            AUTO.writeTo(stacks.settings, stacks.format.member("rate"));
        }
        stacks.settingsChanged();
        return stacks;
    }

    /** The size of each ring, if this many share the memory. */
    public static int capacity(int rings) {
        return Math.max(MIN_RING_BYTES, Integer.highestOneBit(ALL_RINGS_BYTES / rings));
    }

    /** Lets the programs copy, once the JVM has said how. */
    @Override
    public void settingsChanged() {
        StackLayout offered = context.stackLayout();
        if (offered == null || hasTried) {
            return;
        }
        hasTried = true;
        try {
            start(offered);
        } catch (BpfException e) {
            context.degrade(String.valueOf(
                    e.whileTrying("copy Java stacks in the kernel").getMessage()));
        }
    }

    private void start(StackLayout offered) throws BpfException {
        if (KernelVersion.deadlocksOnUserReads()) {
            throw new BpfException(
                    "copy Java stacks in the kernel",
                    "on this version of Linux that can freeze the host",
                    "Only stalls have Java stacks, and fewer of them. Use 6.1.36, 6.3.10 or a later release of either, or 6.4 or newer.");
        }
        context.taskLayout()
                .forEach((name, offset) -> format.member("task").member(name).write(settings, 0, offset));
        for (StackLayout.Member member : StackLayout.Member.values()) {
            format.member("jvm").member(member.name().toLowerCase(Locale.ROOT)).write(settings, 0, offered.get(member));
        }
        VarHandle.releaseFence();
        format.member("jvm_pid").write(settings, 0, context.jvmHostPid());
        layout = offered;
    }

    /** Null while nothing is copied. */
    public @Nullable StackLayout layout() {
        return layout;
    }

    /** Makes sure that the JVM has the copy with this id, and returns whether there is one that no record had before. */
    public boolean claim(long id) {
        if (id == 0) {
            return false;
        } else if (unclaimed.remove(id)) {
            return true;
        }
        drain(true);
        return unclaimed.remove(id);
    }

    @Override
    public boolean drain(boolean flushing) {
        if (unclaimed.size() > MAX_UNCLAIMED) {
            unclaimed.clear();
        }
        return ring.drain(this, flushing);
    }

    @Override
    public void record(ByteBuffer data, int offset, int length) {
        StackCopy copy = reader.read(data, offset);
        if (copy != null) {
            context.sendStack(copy);
            unclaimed.add(copy.id());
        }
    }

    @Override
    public void eachSecond() {
        long drops = format.member("dropped").read(settings, 0);
        if (lossSource != null) {
            context.lost(lossSource, drops - reportedDrops);
        }
        reportedDrops = drops;
    }
}
