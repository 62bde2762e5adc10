package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The JVM's own events that say what a thread waited for. Where they nest, the inner kind comes first. */
@SuppressWarnings("ImmutableEnumChecker") // A CauseId is a record of one string.
public enum JvmWait {
    MONITOR_ENTER("jdk.JavaMonitorEnter", CauseId.LOCK, "monitorClass"),
    MONITOR_WAIT("jdk.JavaMonitorWait", CauseId.THREAD, "monitorClass"),
    Z_ALLOCATION("jdk.ZAllocationStall", CauseId.PAUSE, null),
    PARK("jdk.ThreadPark", CauseId.LOCK, "parkedClass"),
    SLEEP("jdk.ThreadSleep", CauseId.SLEEP, null),
    SOCKET_READ("jdk.SocketRead", CauseId.SOCKET, "address"),
    SOCKET_WRITE("jdk.SocketWrite", CauseId.SOCKET, "address"),
    FILE_READ("jdk.FileRead", CauseId.FILE, "path"),
    FILE_WRITE("jdk.FileWrite", CauseId.FILE, "path"),
    FILE_FORCE("jdk.FileForce", CauseId.FILE, "path");

    private final String type;
    private final CauseId cause;
    private final @Nullable String subjectField;

    JvmWait(String type, CauseId cause, @Nullable String subjectField) {
        this.type = type;
        this.cause = cause;
        this.subjectField = subjectField;
    }

    public static @Nullable JvmWait ofType(String type) {
        return Stream.of(values())
                .filter(kind -> kind.type.equals(type))
                .findAny()
                .orElse(null);
    }

    public String type() {
        return type;
    }

    CauseId cause() {
        return cause;
    }

    /** Whether the thread sleeps for all of such an event. During I/O it may be working in the kernel. */
    public boolean isAsleepThroughout() {
        return !cause.equals(CauseId.SOCKET) && !cause.equals(CauseId.FILE);
    }

    public Activity.Waiting activityOf(Event event) {
        String subject = subjectField == null ? null : event.text(subjectField);
        boolean named = subject != null && !subject.isEmpty();
        return new Activity.Waiting(
                this,
                this == PARK && subject != null && named ? CauseId.ofParkingOn(subject) : cause,
                named ? subject : null,
                named ? event.number("port") : null,
                event.text("previousOwner"),
                event.flag("timedOut"));
    }
}
