package dev.bpfjfr.linux.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class OtherProcessTest {
    @Test
    void aProcessThatStartsAnotherProgramIsNoLongerTheSame() throws Exception {
        Process child = new ProcessBuilder("sh", "-c", "echo; read -r line; exec sh -c 'echo; read -r line'").start();
        try {
            child.getInputStream().read();
            try (OtherProcess held = new OtherProcess((int) child.pid())) {
                assertThat(held.isUnchanged()).isTrue();

                child.getOutputStream().write('\n');
                child.getOutputStream().flush();
                child.getInputStream().read();

                assertThat(child.isAlive()).isTrue();
                assertThat(held.isUnchanged()).isFalse();
            }
        } finally {
            child.destroyForcibly().waitFor();
        }
    }

    @Test
    void anEndedProcessIsNeverSignalled() throws Exception {
        Process child = new ProcessBuilder("sh", "-c", "echo; read -r line").start();
        child.getInputStream().read();
        try (OtherProcess held = new OtherProcess((int) child.pid())) {
            child.destroyForcibly().waitFor();

            assertThat(held.isUnchanged()).isFalse();
            assertThatThrownBy(() -> held.signal(0)).hasMessageContaining("there is no such process");
        }
    }
}
