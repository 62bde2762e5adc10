package dev.bpfjfr.agent;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.protocol.OutOfMemoryBackoff;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Threads that the agent's threads start inherit this group, and so do JFR's if the agent starts JFR. It keeps them out of
 * the application's {@code Thread.activeCount()}, and their exceptions away from its default handler.
 */
final class AgentThreads extends ThreadGroup {
    /** A field, because loading a string constant takes memory. */
    private final String periodicThread;

    private volatile @Nullable OutOfMemoryBackoff backoff;

    AgentThreads() {
        super(
                Objects.requireNonNullElse(
                        Thread.currentThread().getThreadGroup().getParent(),
                        Thread.currentThread().getThreadGroup()),
                "bpfjfr");
        periodicThread = "JFR Periodic Tasks";
    }

    /** Not part of the constructor, which runs before {@code main}. */
    void prepareForFullHeap() {
        backoff = new OutOfMemoryBackoff();
        // Links the calls that the handler makes.
        isPeriodicThreadOutOfMemory(Thread.currentThread(), OutOfMemoryError.class);
    }

    /**
     * JFR's periodic thread means to survive any error, but needs memory to log one. Without that thread nothing is flushed
     * and no chunk ends, so the recording would outgrow its limit. The handler runs on the failed thread, and can resume it.
     */
    @Override
    @SuppressWarnings("DoNotCall")
    public void uncaughtException(Thread thread, Throwable e) {
        Throwable failure = e;
        OutOfMemoryBackoff prepared = backoff;
        while (prepared != null && isPeriodicThreadOutOfMemory(thread, failure.getClass())) {
            prepared.pause();
            try {
                thread.run();
                return;
            } catch (RuntimeException | Error again) {
                failure = again;
            }
        }
        Console.warn(String.valueOf(
                FeatureStatus.crashed(thread.getName(), false, failure).reason()));
    }

    private boolean isPeriodicThreadOutOfMemory(Thread thread, Class<?> failure) {
        return failure == OutOfMemoryError.class && thread.getName().equals(periodicThread);
    }
}
