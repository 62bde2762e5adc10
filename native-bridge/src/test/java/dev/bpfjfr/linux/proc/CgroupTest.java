package dev.bpfjfr.linux.proc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CgroupTest {
    @TempDir
    Path point;

    private Cgroup cgroup(String name, boolean isV2, String... filesAndTexts) throws IOException {
        Path directory = Files.createDirectories(Path.of(point + name));
        for (int i = 0; i < filesAndTexts.length; i += 2) {
            Files.writeString(directory.resolve(filesAndTexts[i]), filesAndTexts[i + 1] + "\n");
        }
        return new Cgroup(name, directory, point, isV2);
    }

    @Test
    void theLowestQuotaAboveCounts() throws IOException {
        cgroup("/pod", true, "cpu.max", "50000 100000");

        Cgroup.Quota quota = cgroup("/pod/jvm", true, "cpu.max", "20000 20000").quota();

        assertThat(quota.group().name()).isEqualTo("/pod");
        assertThat(quota.nanos()).isEqualTo(50_000_000);
    }

    @Test
    void noLimitIsNoQuotaInEitherVersion() throws IOException {
        assertThat(cgroup("/two", true, "cpu.max", "max 100000").quota()).isNull();
        assertThat(cgroup("/one", false, "cpu.cfs_quota_us", "-1", "cpu.cfs_period_us", "100000")
                        .quota())
                .isNull();
    }

    @Test
    void theVersionsCountThrottlingInDifferentUnits() throws IOException {
        assertThat(cgroup("/two", true, "cpu.stat", "nr_periods 9\nnr_throttled 3\nthrottled_usec 7")
                        .throttling())
                .isEqualTo(new Cgroup.Throttling(3, 7000));
        assertThat(cgroup("/one", false, "cpu.stat", "nr_periods 9\nnr_throttled 3\nthrottled_time 7")
                        .throttling())
                .isEqualTo(new Cgroup.Throttling(3, 7));
    }

    @Test
    void thePressureOfTheHostsRootIsNotItsOwn() throws IOException {
        String pressure =
                "some avg10=0.00 avg60=0.00 avg300=0.00 total=12\nfull avg10=0.00 avg60=0.00 avg300=0.00 total=5";
        Cgroup own = cgroup("/jvm", true, "memory.pressure", pressure, "cgroup.type", "domain");

        assertThat(own.hasPressure()).isTrue();
        assertThat(own.pressure("memory")).isEqualTo(12_000);
        assertThat(cgroup("/", true, "memory.pressure", pressure).hasPressure()).isFalse();
    }
}
