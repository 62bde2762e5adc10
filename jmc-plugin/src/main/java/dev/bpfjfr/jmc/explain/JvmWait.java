package dev.bpfjfr.jmc.explain;

import dev.bpfjfr.jmc.Row;
import dev.bpfjfr.jmc.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.IMCThread;
import org.openjdk.jmc.common.IMCType;

/** The JVM's own events that tell what a thread waited for. Where they nest, the inner kind comes first. */
enum JvmWait {
    MONITOR_ENTER("jdk.JavaMonitorEnter", "waiting for a lock", "monitorClass"),
    MONITOR_WAIT("jdk.JavaMonitorWait", "in Object.wait", "monitorClass"),
    Z_ALLOCATION("jdk.ZAllocationStall", "waiting for the GC to free memory", null),
    PARK("jdk.ThreadPark", "parked", "parkedClass"),
    SLEEP("jdk.ThreadSleep", "in Thread.sleep", null),
    SOCKET_READ("jdk.SocketRead", "in a socket read", "address"),
    SOCKET_WRITE("jdk.SocketWrite", "in a socket write", "address"),
    FILE_READ("jdk.FileRead", "in a file read", "path"),
    FILE_WRITE("jdk.FileWrite", "in a file write", "path"),
    FILE_FORCE("jdk.FileForce", "in FileChannel.force", "path");

    /** Unlike I/O, these are no work at all. */
    static final List<JvmWait> ASLEEP = List.of(MONITOR_ENTER, MONITOR_WAIT, Z_ALLOCATION, PARK, SLEEP);

    private final String type;
    private final String words;
    private final @Nullable String subjectField;

    JvmWait(String type, String words, @Nullable String subjectField) {
        this.type = type;
        this.words = words;
        this.subjectField = subjectField;
    }

    String type() {
        return type;
    }

    String describe(Row event) {
        Object subject = subjectField == null ? null : event.value(subjectField);
        String name =
                subject instanceof IMCType owner ? owner.getFullName() : subject instanceof String text ? text : "";
        Long port = event.number("port");
        return words
                + (name.isEmpty() ? "" : " on " + Words.name(name) + (port == null ? "" : ":" + port))
                + (event.value("previousOwner") instanceof IMCThread holder
                        ? ", last held by " + Words.name(holder.getThreadName())
                        : "");
    }
}
