package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.NamedWaits;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Guest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The waits whose names depend most on the kernel's structures and the architecture's registers. */
@Tag("guest")
class WaitsGuestIT {
    static Stream<Guest> guests() {
        return Stream.concat(StallsGuestIT.kernels(), Arm64StallsGuestIT.kernels());
    }

    @ParameterizedTest
    @MethodSource("guests")
    void waitsAreNamedAndFollowed(Guest guest, @TempDir Path directory) throws Exception {
        String steps = "timeout udp late-body window hops dirty";
        // A limit on dirty pages holds up a writer of mapped pages too, which are the only ones that the share caches.
        guest.run(
                        directory,
                        // So that a waker can be on another CPU.
                        2,
                        "echo 1048576 >/proc/sys/vm/dirty_bytes\n"
                                + Guest.java("file=recording.jfr," + Guest.STALLS_WITH_STACKS, NamedWaits.class, steps))
                .quietOutput();

        Map<String, Explained> requests =
                Explained.events(directory.resolve("recording.jfr"), "test.Request", "--top", 10).stream()
                        .collect(Collectors.toMap(request -> request.field("kind"), request -> request));
        assertThat(requests).containsOnlyKeys(steps.split(" "));
        assertThat(List.of("timeout", "udp", "late-body", "window", "hops"))
                .allSatisfy(
                        kind -> assertThat(requests.get(kind).longest("socket").text("subject"))
                                .isEqualTo(requests.get(kind).field("target")));
        assertThat(requests.get("timeout").longest("socket").text("timedOut")).isEqualTo("true");
        assertThat(requests.get("late-body").longest("socket").text("detail")).isEqualTo("more-data");
        assertThat(requests.get("window").longest("socket").text("detail")).isEqualTo("full-window");
        assertThat(requests.get("hops").longest("thread").text("subject")).isEqualTo("worker");
        assertThat(requests.get("dirty").below())
                .anyMatch(part -> "dirty-pages".equals(part.text("detail"))
                        && requests.get("dirty").field("target").equals(part.text("subject")));
    }
}
