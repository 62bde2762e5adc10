package dev.bpfjfr.agent.jvm.stacks;

import dev.bpfjfr.jfr.hotspot.CopiedStacks;
import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.stacks.StackLayout;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Unwinds each copy as it arrives, while its code is still there, and keeps the frames for the record that follows. */
public final class UnwoundStacks {
    /** More than a full ring holds. The rest are of stalls that the throttle has left out. */
    private static final int MAX_KEPT = 20_000;

    /** A stall's record follows within a few periods. */
    private static final long MAX_AGE_NANOS = TimeUnit.SECONDS.toNanos(10);

    private record Kept(CopiedStacks.Stack stack, long time) {}

    private final CopiedStacks copies;
    private final Map<Long, Kept> kept = new LinkedHashMap<>();
    private long lastId;
    private List<String> lastFrames = List.of();
    private @Nullable String lastText;

    public UnwoundStacks(CopiedStacks copies) {
        this.copies = copies;
    }

    public StackLayout layout() {
        return copies.layout();
    }

    public void add(StackCopy copy) {
        CopiedStacks.Stack stack = copies.unwind(copy);
        if (stack != null) {
            kept.put(copy.id(), new Kept(stack, copy.time()));
        }
        for (Iterator<Kept> oldest = kept.values().iterator();
                oldest.hasNext() && (copy.time() - oldest.next().time > MAX_AGE_NANOS || kept.size() > MAX_KEPT); ) {
            oldest.remove();
        }
    }

    /** For a stall. A sleep and the queueing after it share a copy, so it is kept. */
    CopiedStacks.@Nullable Stack find(long id) {
        Kept found = kept.get(id);
        return found == null ? null : found.stack;
    }

    /** See {@link CopiedStacks#unwindResting}. */
    CopiedStacks.@Nullable Stack ofResting(int tid) {
        return copies.unwindResting(tid);
    }

    /** For any other record. It may be asked for again until the next is. */
    public @Nullable String takeText(long id) {
        Kept found = id == lastId ? null : kept.remove(id);
        if (found == null) {
            return id == lastId ? lastText : null;
        }
        lastId = id;
        // A loop gives the same frames again and again.
        if (!found.stack.frames().equals(lastFrames)) {
            lastText = String.join("\n", found.stack.frames());
            lastFrames = found.stack.frames();
        }
        return lastText;
    }
}
