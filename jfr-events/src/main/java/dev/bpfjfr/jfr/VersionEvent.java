package dev.bpfjfr.jfr;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** An ordinary class, so that it is written even where no collector can run. */
@Name("bpf.Version")
@Label("Version")
@Description("The build of bpfjfr that runs in this JVM")
@Category({"BPF", "Agent"})
@StackTrace(false)
public final class VersionEvent extends Event {
    @Label("Version")
    @Description("The release")
    final String version;

    @Label("Commit")
    @Description("The commit that the jar was built from, with -dirty if files differed from it, or unknown")
    final String commit;

    public VersionEvent(String version, String commit) {
        this.version = version;
        this.commit = commit;
    }
}
