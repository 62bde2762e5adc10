package dev.bpfjfr.agent.jvm.threads;

import org.jspecify.annotations.Nullable;

/** A platform thread, which may be a carrier. */
public final class PlatformThreadState extends TimedThread {
    /** When the thread that it carries was mounted, or 0 if it is no carrier. It is written before {@link #mounted}. */
    public volatile long mountedAt;

    public volatile @Nullable Thread mounted;

    @Override
    protected void clear() {
        super.clear();
        mounted = null;
        mountedAt = 0;
    }
}
