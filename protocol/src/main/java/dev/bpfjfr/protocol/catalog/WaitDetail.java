package dev.bpfjfr.protocol.catalog;

import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the kernel showed of a wait beyond its cause. A constant has the same name in {@code enum wait_detail}. */
public enum WaitDetail {
    CONNECT,
    /** The SYN had to be sent again. */
    CONNECT_RETRIED,
    /** This side's small write was held back until the peer acknowledged the one before. */
    NAGLE,
    /** The peer's data came only once this side's delayed ACK had left. */
    PEER_NAGLE,
    /** The peer had no room for more data. */
    FULL_WINDOW,
    /** The send buffer or the pipe had no room. */
    FULL_BUFFER,
    RETRANSMIT,
    /** The thread had sent nothing since data last came. It reads the rest of an answer, or only listens. */
    MORE_DATA,
    /** The socket listens, was accepted, or has no peer. */
    NEXT_REQUEST,
    STANDARD_OUTPUT,
    STANDARD_ERROR,
    DIRTY_PAGES,
    WRITE_FAULT,
    MMAP_LOCK,
    INODE_LOCK,
    /** The lock on the position of a descriptor that several threads use. */
    POSITION_LOCK,
    FILE_LOCK,
    MUTEX,
    RWSEM,
    /** These three say who had the CPU, where no other process did. */
    OWN_THREADS,
    KERNEL_THREADS,
    IDLE_CPU;

    private static final Map<String, WaitDetail> BY_ID =
            Stream.of(values()).collect(Collectors.toMap(WaitDetail::id, detail -> detail));

    /** As recordings spell it. */
    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Null for none, and for one of a later release. */
    public static @Nullable WaitDetail ofId(@Nullable String id) {
        return id == null ? null : BY_ID.get(id);
    }
}
