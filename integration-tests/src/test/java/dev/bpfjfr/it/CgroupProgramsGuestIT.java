package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.AwaitPrograms;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Listings;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Programs on cgroups, which cannot be confined to a namespace, under a kernel that has no tcx. */
@Tag("guest")
class CgroupProgramsGuestIT {
    private static final String SCRIPT = """
            groups=/sys/fs/cgroup pins=/sys/fs/bpf/plugin odd=$(printf 'not\\377utf8')
            bpftool prog loadall %1$s $pins
            id() { bpftool prog show pinned $pins/$1 | sed -n '1s/:.*//p'; }
            mkdir -p $groups/pods/web $groups/linked "$groups/$odd/below" $(seq -f $groups/unit%%g 40)
            %2$s $pins/on_cgroup 0 $groups/pods
            %2$s $pins/on_cgroup 1 "$groups/$odd/below"
            %2$s $pins/on_connect 10 $groups
            for unit in $groups/unit*; do %2$s $pins/on_device 6 $unit; done
            ip link set lo xdpgeneric pinned $pins/on_xdp
            mkfifo /tmp/in /tmp/out
            %2$s $pins/cgroup_by_link 0 $groups/linked $pins/link </tmp/in >/tmp/out &
            exec 3>/tmp/in 4</tmp/out
            read -r linked <&4
            echo $! $(stat -c %%i $groups/linked)
            %3$s
            """;

    private static Listings listings;
    private static String holderPid;
    private static String linkedCgroupId;

    @BeforeAll
    static void record(@TempDir Path directory) throws Exception {
        String java = Guest.java(
                "file=recording.jfr,wait=on,stalls=off",
                AwaitPrograms.class,
                "$(id on_cgroup):attachments $(id on_xdp):attachments $(id cgroup_by_link):holders $(id on_xdp):pins");
        String[] printed = Guest.AMD64
                .run(directory, SCRIPT.formatted(Built.object("plugin"), Built.ATTACHER, java))
                .quietOutput()
                .strip()
                .split(" ", -1);
        holderPid = printed[0];
        linkedCgroupId = printed[1];
        listings = new Listings(Recorded.read(directory.resolve("recording.jfr")));
    }

    @Test
    void aProgramIsListedWhereItIsAttachedAndNotWhereItIsInherited() {
        assertThat(listings.attachments("on_cgroup"))
                .containsExactlyInAnyOrder("cgroup_inet_ingress|/pods", "cgroup_inet_egress|/not\ufffdutf8/below");
        assertThat(listings.attachments("on_connect")).containsExactly("cgroup_inet4_connect|/");
        assertThat(listings.attachments("idle_cgroup")).isEmpty();
    }

    @Test
    void aLongListIsCutAndCounted() {
        assertThat(listings.attachments("on_device")).hasSize(32).allMatch(at -> at.startsWith("cgroup_device|/unit"));
        assertThat(listings.last("on_device").getInt("omittedAttachments")).isEqualTo(8);
        assertThat(listings.last("on_cgroup").getInt("omittedAttachments")).isZero();
    }

    @Test
    void aLinkIsListedOnceWithItsHolderAndPin() {
        assertThat(listings.attachments("cgroup_by_link")).containsExactly("cgroup|id " + linkedCgroupId);
        assertThat(listings.list("cgroup_by_link", "holders")).containsExactly("attacher|" + holderPid + "|-");
        assertThat(listings.list("cgroup_by_link", "pins"))
                .containsExactlyInAnyOrder("/sys/fs/bpf/plugin/cgroup_by_link", "/sys/fs/bpf/plugin/link");
        assertThat(listings.list("on_cgroup", "holders")).isNull();
    }

    @Test
    void aKernelWithoutTcxStillAnswersForInterfaces() {
        assertThat(listings.attachments("on_xdp")).containsExactly("xdpgeneric|lo");
        assertThat(listings.attachments("idle_tc")).isEmpty();
    }
}
