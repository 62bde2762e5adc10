package dev.bpfjfr.jfr;

import jdk.jfr.Description;
import jdk.jfr.Label;
import org.jspecify.annotations.Nullable;

/** Stands in for {@link ThreadEvent} where {@code eventThread} cannot be set. */
abstract class FallbackThreadEvent extends ThreadEvent {
    @Label("Java Thread")
    @Description("The thread that caused the event. In this recording, the event thread only relayed it")
    @Nullable
    Thread javaThread;

    @Override
    final void setJavaThread(@Nullable Thread thread) {
        javaThread = thread;
    }
}
