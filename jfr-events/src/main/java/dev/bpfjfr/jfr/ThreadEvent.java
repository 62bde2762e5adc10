package dev.bpfjfr.jfr;

import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.layout.OsThread;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import org.jspecify.annotations.Nullable;

/** The base of generated types whose events belong to a thread, in this JVM or not. */
abstract class ThreadEvent extends RelayedEvent {
    @Name(CommonFields.OS_THREAD_ID)
    @Label("OS Thread Id")
    @Description("As the JVM's PID namespace sees it")
    int osThreadId;

    @Name(CommonFields.OS_THREAD_NAME)
    @Label("OS Thread Name")
    @Description("The kernel's name for the thread, at most 15 bytes")
    @Nullable
    String osThreadName;

    @Name(CommonFields.PROCESS_ID)
    @Label("Process Id")
    @Description("As the JVM's PID namespace sees it")
    int processId;

    @Override
    final void setThread(@Nullable OsThread thread) {
        osThreadId = thread == null ? OsThread.UNKNOWN : thread.tid();
        osThreadName = thread == null ? null : thread.name();
        processId = thread == null ? OsThread.UNKNOWN : thread.pid();
    }
}
