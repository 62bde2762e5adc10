package dev.bpfjfr.linux.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bpfjfr.linux.KernelFiles;
import java.lang.ref.Reference;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OtherProcessTest {
    @Test
    void aProcessThatStartsAnotherProgramIsNoLongerTheSame() throws Exception {
        Process child = new ProcessBuilder("sh", "-c", "echo; read -r line; exec sh -c 'echo; read -r line'").start();
        try {
            child.getInputStream().read();
            try (OtherProcess held = new OtherProcess((int) child.pid())) {
                assertThat(held.isSameProgram()).isTrue();

                child.getOutputStream().write('\n');
                child.getOutputStream().flush();
                child.getInputStream().read();

                assertThat(child.isAlive()).isTrue();
                assertThat(held.isSameProgram()).isFalse();
            }
        } finally {
            child.destroyForcibly().waitFor();
        }
    }

    @Test
    void aFileNameCannotForgeAMapping(@TempDir Path directory) throws Exception {
        Path file = Files.write(directory.resolve("x\rforged"), new byte[1]);
        try (FileChannel channel = FileChannel.open(file);
                OtherProcess self =
                        new OtherProcess((int) ProcessHandle.current().pid())) {
            MappedByteBuffer mapping = channel.map(FileChannel.MapMode.READ_ONLY, 0, 1);

            assertThat(KernelFiles.lines(self.proc("maps")))
                    .anyMatch(line -> line.endsWith("forged"))
                    .noneMatch(line -> line.startsWith("forged"));
            assertThatThrownBy(() -> self.openMapping("../root")).hasMessageContaining("malformed");
            Reference.reachabilityFence(mapping);
        }
    }

    @Test
    void anEndedProcessIsNeverSignalled() throws Exception {
        Process child = new ProcessBuilder("sh", "-c", "echo; read -r line").start();
        child.getInputStream().read();
        try (OtherProcess held = new OtherProcess((int) child.pid())) {
            child.destroyForcibly().waitFor();

            assertThat(held.isSameProgram()).isFalse();
            assertThatThrownBy(() -> held.signal(0)).hasMessageContaining("there is no such process");
        }
    }
}
