package dev.bpfjfr.linux.net;

import dev.bpfjfr.linux.PidNamespace;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.Syscall;

/** @param path a link such as {@code /proc/self/ns/net} */
public record NetworkNamespace(String path, long inode) {
    private static final int CLONE_NEWNET = 0x40000000;

    public static NetworkNamespace at(String path) {
        return new NetworkNamespace(path, PidNamespace.inodeAt(path));
    }

    public static NetworkNamespace ofThisThread() {
        return at("/proc/thread-self/ns/net");
    }

    /** Moves the calling thread there, and no other. Returns whether it is there now. */
    public boolean enter() {
        if (ofThisThread().inode != inode) {
            try (Fd namespace = Fd.openForReading(path)) {
                if (namespace != null) {
                    Syscall.SETNS.call(namespace.number(), CLONE_NEWNET, 0);
                }
            }
        }
        return ofThisThread().inode == inode;
    }
}
