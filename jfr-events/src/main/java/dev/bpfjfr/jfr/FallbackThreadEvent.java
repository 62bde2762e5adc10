package dev.bpfjfr.jfr;

import dev.bpfjfr.protocol.catalog.CommonFields;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import org.jspecify.annotations.Nullable;

/** Replaces {@link ThreadEvent} on a JVM where {@code eventThread} cannot be set. */
abstract class FallbackThreadEvent extends ThreadEvent {
    @Name(CommonFields.JAVA_THREAD)
    @Label("Java Thread")
    @Description("The thread that caused the event. In this recording, the event thread only relayed it")
    @Nullable
    Thread javaThread;

    @Override
    final void setJavaThread(@Nullable Thread thread) {
        javaThread = thread;
    }
}
