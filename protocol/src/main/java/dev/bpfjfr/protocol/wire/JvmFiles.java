package dev.bpfjfr.protocol.wire;

/** What the {@code attach} command looks for among the JVM's descriptors. */
public final class JvmFiles {
    /** Digits and ".jfr" complete the name of the temporary file that the JVM writes the command's recording to. */
    public static final String RECORDING_PREFIX = "bpfjfr-attach-";

    private JvmFiles() {}
}
