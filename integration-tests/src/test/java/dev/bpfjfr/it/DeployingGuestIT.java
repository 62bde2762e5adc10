package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Stalls;
import dev.bpfjfr.it.support.Container;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A container on Debian's kernel, with its {@code perf_event_paranoid=3}. See also {@code -Dguest.kernel=5.10}. */
@Tag("guest")
class DeployingGuestIT {
    @TempDir
    Path directory;

    private String runWithLittleLockedMemory(String capabilities) throws Exception {
        Container jvm = new Container(directory)
                .executableTmp()
                .user(0)
                .capabilities(capabilities)
                .javaToolOptions(
                        DeployingIT.AGENT + "," + Guest.STALLS_WITH_STACKS + " -XX:+UseSerialGC -Dfifo.millis=3000");
        String command = String.join(" ", jvm.prepare(Container.java(Stalls.class, "fifo")));
        return Guest.AMD64.run(directory, "ulimit -l 64\n" + command + " 2>&1").quietOutput();
    }

    @Test
    void onlyLinux510NeedsSysResource() throws Exception {
        String said = runWithLittleLockedMemory(DeployingIT.ON_THE_JVM);
        if (Guest.AMD64.kernel().equals("5.10")) {
            assertThat(said).contains("EPERM", "grant CAP_SYS_RESOURCE");
            said = runWithLittleLockedMemory(DeployingIT.ON_THE_JVM + " SYS_RESOURCE");
        }

        assertThat(said).doesNotContain("bpfjfr: ");
        Stalled run = new Stalled(Recorded.read(Container.volume(directory).resolve("app.jfr")));
        assertThat(run.waits("fifo", "openat", "fifo_open", "openFifo")).hasSize(1);
    }
}
