package dev.bpfjfr.linux.process;

import dev.bpfjfr.linux.Errno;
import java.io.IOException;

/** A system call on a socket failed, as when the peer has exited with bytes unread. */
public final class SocketCallException extends IOException {
    SocketCallException(String call, Errno errno) {
        super(call + " gave " + errno);
    }
}
