package dev.bpfjfr.it;

import static dev.bpfjfr.it.support.Child.niceOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Bystanders;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.linux.KernelFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Another process loads and closes programs as fast as it can. */
class ProgramStormIT {
    @TempDir
    Path directory;

    private static long cpuNanosOf(String thread) {
        return Long.parseLong(KernelFiles.text(thread + "/schedstat").split(" ", -1)[0]);
    }

    /** Measures for a second of the loader's CPU time. Beyond its share, the reader may have 50 ms saved up. */
    private static void assertWithinBudget(String reader, String loader) throws Exception {
        long start = System.nanoTime();
        long readerBefore = cpuNanosOf(reader);
        long loaderBefore = cpuNanosOf(loader);
        Child.await(() -> cpuNanosOf(loader) - loaderBefore > TimeUnit.SECONDS.toNanos(1));

        assertThat(cpuNanosOf(reader) - readerBefore)
                .isLessThan((System.nanoTime() - start) / 200 + TimeUnit.MILLISECONDS.toNanos(50));
    }

    @ParameterizedTest
    @CsvSource({"5, +sys_nice, -10", "-5, -sys_nice, -5"})
    void theReaderFallsBackToTheJvmsPriorityAndCountsWhatItSkips(int nice, String capability, int niceWhileIdle)
            throws Exception {
        Jvm jvm = new Jvm(Jdk.V17, directory)
                .under(
                        "nice",
                        "-n",
                        String.valueOf(nice - niceOf("/proc/thread-self")),
                        "setpriv",
                        "--bounding-set=" + capability)
                .recording("wait=on,stalls=off");
        long loaderPid;
        try (Child app = jvm.start("pause")) {
            app.awaitLine("paused");
            String reader = app.thread("bpfjfr-programs");
            Child.await(() -> niceOf(reader) <= niceWhileIdle);
            assertThat(niceOf(reader)).isEqualTo(niceWhileIdle);

            try (Child loader = new Child(
                    directory,
                    List.of(Built.LOADER.toString(), Built.object("bystander").toString(), "100000000", "0"))) {
                loaderPid = loader.pid();
                Child.await(() -> !jvm.dump(app)
                        .where("bpf.DataLoss", "source", "programs")
                        .isEmpty());
                Child.await(() -> niceOf(reader) >= nice);
                assertThat(niceOf(reader)).isEqualTo(nice);
                assertWithinBudget(reader, "/proc/" + loaderPid);
            }
            app.finish().quietOutput();
        }

        Recorded recorded = jvm.recorded();
        assertThat(recorded.lost("programs")).isPositive();
        // The loader's libbpf adds programs of its own, to test the kernel. Those all have one tag.
        List<RecordedEvent> loads = recorded.where("bpf.ProgramLoad", "loaderPid", (int) loaderPid);
        assertThat(loads)
                .as("a skipped record never gives a program its subprogram's name")
                .noneMatch(load -> Bystanders.SUBPROGRAM.equals(load.getString("programName")));
        assertThat(loads)
                .filteredOn(load -> Bystanders.NAME.equals(load.getString("programName")))
                .extracting(load -> load.getString("tag"))
                .as("nor the name of the program before it")
                .isNotEmpty()
                .doesNotContain(loads.get(0).getString("tag"));
    }
}
