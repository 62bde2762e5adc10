package dev.bpfjfr.agent.jvm.recording;

import java.io.IOException;
import java.nio.file.Path;
import jdk.jfr.Recording;

/** Where the agent's own recording goes when it stops. */
public interface Destination {
    /** The file, as the user would name it. */
    Path file();

    /** Returns the path to give JFR. The recording has not started yet. */
    Path prepare(Recording recording) throws IOException;

    /** JFR keeps the chunks there from now on. */
    default void repositoryChanged(Path repository) {}
}
