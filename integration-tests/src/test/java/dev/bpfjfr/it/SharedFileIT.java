package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.DirectoryScan;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.linux.KernelFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Several JVMs are given the same {@code file=}. */
class SharedFileIT {
    @TempDir
    Path directory;

    private Jvm jvm(Jdk jdk) {
        return new Jvm(jdk, directory)
                .flags("-XX:TieredStopAtLevel=1", "-XX:-UsePerfData")
                .recording("wait=on,stalls=off,programs=off");
    }

    private List<String> recordings() {
        return KernelFiles.names(directory.toString()).stream()
                .filter(name -> name.startsWith("recording"))
                .toList();
    }

    private List<String> stepsIn(String file) throws Exception {
        return Recorded.read(directory.resolve(file)).texts("jdk.JVMInformation", "javaArguments").stream()
                .map(arguments -> arguments.substring(arguments.indexOf(' ') + 1))
                .distinct()
                .toList();
    }

    @Test
    void containersWithTheSamePidEachGetAFileBesideTheOwners() throws Exception {
        Files.writeString(directory.resolve("recording.jfr"), "earlier");
        String[] container = {"unshare", "--pid", "--fork", "--mount-proc"};
        try (Child owner = jvm(Jdk.V25).under(container).start("pause")) {
            owner.awaitLine("paused");

            assertThat(jvm(Jdk.V17).under(container).run("hello").err())
                    .hasLineCount(1)
                    .contains("Another JVM is recording to recording.jfr", "recording-1.jfr", "%p");
            jvm(Jdk.V17).under(container).run("exit:0");

            assertThat(directory.resolve("recording.jfr")).hasContent("earlier");
            owner.finish().quietOutput();
        }
        assertThat(recordings()).containsExactlyInAnyOrder("recording.jfr", "recording-1.jfr", "recording-1-2.jfr");
        assertThat(stepsIn("recording.jfr")).containsExactly("pause");
        assertThat(stepsIn("recording-1.jfr")).containsExactly("hello");
        assertThat(stepsIn("recording-1-2.jfr")).containsExactly("exit:0");
    }

    @Test
    void anOwnerThatReadsItsDirectoryStaysTheOwner() throws Exception {
        try (Child owner = jvm(Jdk.V17).main(DirectoryScan.class).start("pause")) {
            owner.awaitLine("paused");
            try (Child sibling = jvm(Jdk.V17).start("hello")) {
                assertThat(sibling.finish().err()).contains("Another JVM is recording");
                assertThat(stepsIn("recording-" + sibling.pid() + ".jfr")).containsExactly("hello");
            }
            owner.finish().quietOutput();
        }
        assertThat(stepsIn("recording.jfr")).containsExactly("pause");
    }

    @Test
    void ofJvmsThatStartTogetherOneGetsTheFile() throws Exception {
        try (Child first = jvm(Jdk.V17).start("pause", "exit:0");
                Child second = jvm(Jdk.V25).start("pause", "hello")) {
            first.awaitLine("paused");
            second.awaitLine("paused");
            assertThat(first.finish().err() + second.finish().err()).containsOnlyOnce("Another JVM is recording");
        }
        List<String> files = recordings();
        assertThat(files).hasSize(2).contains("recording.jfr");
        assertThat(List.of(stepsIn(files.get(0)), stepsIn(files.get(1))))
                .containsExactlyInAnyOrder(List.of("pause exit:0"), List.of("pause hello"));
    }
}
