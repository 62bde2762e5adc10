package dev.bpfjfr.agent.emitter;

import dev.bpfjfr.agent.methods.MethodBridge;
import dev.bpfjfr.agent.methods.MethodFeature;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.agent.seam.FeatureStatus;
import dev.bpfjfr.agent.stacks.SlotMapping;
import dev.bpfjfr.agent.stacks.StallStacks;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.jfr.hotspot.Attribution;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.jfr.hotspot.ThreadStacks;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the JVM's half sets up once, and keeps whichever collector serves it. Native calls must be possible. */
public final class JvmHalf {
    static final String JAVA_STACKS = "java-stacks";

    final FeatureBoard board;
    final Chunks chunks;
    final EventRelay relay;
    final SlotMapping slots = new SlotMapping();

    private final JdkAccess jdk;
    private final DiskGuard diskGuard;
    private final Attribution attribution;
    private @Nullable ThreadStacks stacks;
    private @Nullable MethodFeature methods;

    public JvmHalf(JdkAccess jdk, FeatureBoard board, Chunks chunks, DiskGuard diskGuard) {
        this.jdk = jdk;
        this.diskGuard = diskGuard;
        attribution = new Attribution(jdk);
        this.board = board;
        this.chunks = chunks;
        relay = new EventRelay(attribution);
    }

    public FeatureBoard board() {
        return board;
    }

    public DiskGuard diskGuard() {
        return diskGuard;
    }

    public FeatureStatus threadStatus() {
        return statusOf(attribution);
    }

    public static FeatureStatus statusOf(Attribution attribution) {
        List<String> problems = attribution.problems();
        String reason = problems.isEmpty()
                ? null
                : "Cannot put every event on its Java thread: " + String.join("; ", problems)
                        + ". Use HotSpot 17 to 25 with glibc.";
        return new FeatureStatus("event-thread", false, problems.isEmpty(), reason);
    }

    /** A thread that may call an emitter. */
    public Thread newThread(Runnable task, String name) {
        return relay.newThread(task, name);
    }

    /**
     * Starts what the options ask of this half, until {@code owner} is closed.
     *
     * @param whenReady runs when the collector has started its features, or has ended
     */
    public JfrEmitter start(Options options, Resources owner, Runnable whenReady) {
        if (!options.methods().isEmpty()) {
            startMethods(options, owner);
        }
        return new JfrEmitter(this, options.stalls() == null ? null : stallStacks(), whenReady);
    }

    private void startMethods(Options options, Resources owner) {
        try {
            if (methods == null) {
                MethodBridge.define(jdk);
                methods = new MethodFeature(jdk.instrumentation(), relay, slots.slots(), board::report);
            }
            methods.start(options, owner);
        } catch (BpfException e) {
            board.report(new FeatureStatus("method", true, false, e.getMessage()));
        } catch (RuntimeException | LinkageError e) {
            board.report(FeatureStatus.crashed("method", true, e));
        }
    }

    private @Nullable StallStacks stallStacks() {
        try {
            stacks = stacks != null ? stacks : attribution.stacks(jdk);
            board.report(new FeatureStatus(JAVA_STACKS, false, true, null));
            return new StallStacks(slots.slots(), stacks);
        } catch (RuntimeException | LinkageError e) {
            String reason =
                    "Cannot take the Java stacks of stalls: " + e.getMessage() + ". Use HotSpot 17 to 25 with glibc.";
            // The failure to identify threads has been told already.
            board.report(new FeatureStatus(
                    JAVA_STACKS, false, false, reason, !attribution.problems().isEmpty()));
            return null;
        }
    }
}
