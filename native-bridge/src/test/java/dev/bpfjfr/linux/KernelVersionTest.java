package dev.bpfjfr.linux;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KernelVersionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            5.15.0-105-generic            | #115-Ubuntu SMP                                     | false
            5.19.0-46-generic             | #47~22.04.1-Ubuntu SMP                              | true
            6.1.0-9-amd64                 | #1 SMP PREEMPT_DYNAMIC Debian 6.1.27-1 (2023-05-08) | true
            6.1.0-10-amd64                | #1 SMP PREEMPT_DYNAMIC Debian 6.1.37-1 (2023-07-03) | false
            6.1.35-46.111.amzn2023.x86_64 | #1 SMP PREEMPT_DYNAMIC                              | true
            6.1.36                        | #1 SMP                                              | false
            6.2.16                        | #1 SMP                                              | true
            6.3.9                         | #1 SMP                                              | true
            6.3.10                        | #1 SMP                                              | false
            6.8.0-31-generic              | #31-Ubuntu SMP                                      | false
            """)
    void theKernelsThatDeadlockOnUserReadsAreKnown(String release, String build, boolean deadlocks) {
        assertThat(KernelVersion.deadlocksOnUserReads(release, build)).isEqualTo(deadlocks);
    }
}
