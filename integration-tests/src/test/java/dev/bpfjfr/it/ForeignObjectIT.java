package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.linux.Cpus;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openjdk.jmc.common.item.Aggregators;
import org.openjdk.jmc.common.item.Attribute;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.jdk.JdkAttributes;

/** Objects that were not written for this agent. */
class ForeignObjectIT {
    private static final Path SOURCES = Built.ROOT.resolve("integration-tests/src/test");

    @TempDir
    Path directory;

    @Test
    void optionsStandInForAToolsOwnLoader() throws Exception {
        Path folder = Files.createDirectory(directory.resolve("my tool, v2"));
        for (String file : List.of("tool.bpf.c", "tool.h", "test.h")) {
            Files.copy(SOURCES.resolve("bpf").resolve(file), folder.resolve(file));
        }
        Files.writeString(folder.resolve("tool.conf"), """
                \ufeff# Paths are relative to this file.
                Load = tool.bpf.c
                cflags = "-DSTEP=3 -Wall"

                var.target_pid=%p
                SKIP = 'for_another_kernel'
                attach.unplaced = Tracepoint:syscalls:sys_enter_lseek
                types = tool.h
                maps.seeks.TYPE = seek_t
                maps.preset.value[All] = 7
                maps.preset.value[1,3] = -0x2
                """.replace("\n", "\r\n"));

        Recorded recorded = new Jvm(Jdk.V17, directory)
                .recording("config=\"my tool, v2/tool.conf\"")
                .record("marks:5");

        assertThat(recorded.numbers("bpf.tool.seeks", "number")).containsExactly(0L, 1L, 2L, 3L, 4L);
        assertThat(recorded.on("main", "bpf.Print"))
                .extracting(print -> print.getString("message"))
                .containsExactly("seek 0", "seek 1", "seek 2", "seek 3", "seek 4");
        assertThat(entries(recorded, "buckets"))
                .isEqualTo(Map.of("{\"kind\":\"seek\",\"parity\":0}", "3", "{\"kind\":\"seek\",\"parity\":1}", "2"));
        assertThat(entries(recorded, "preset")).isEqualTo(Map.of("0", "7", "1", "-2", "2", "7", "3", "-2"));
        assertThat(entries(recorded, ".bss")).isEqualTo(Map.of("total", "15"));
        JsonArray perCpu =
                JsonParser.parseString(entries(recorded, "per_cpu").get("0")).getAsJsonArray();
        assertThat(perCpu).hasSize(Cpus.possible());
        assertThat(perCpu.asList().stream().mapToInt(JsonElement::getAsInt).sum())
                .isEqualTo(5);
    }

    @Test
    void aProgramThatIsOnlyTailCalledNeedsNoProbe() throws Exception {
        Recorded recorded =
                new Jvm(Jdk.V17, directory).recording(Built.load("tail_call")).record("marks:5");

        assertThat(entries(recorded, ".data.counts")).isEqualTo(Map.of("jumps", "105"));
    }

    @Test
    void typesCanComeFromAnotherObject() throws Exception {
        Recorded recorded = new Jvm(Jdk.V17, directory)
                .recording(Built.load("marks") + ",types=" + Built.object("futexes")
                        + ",maps.marks.type=call,maps.marks.end=when,maps.marks.thread=who")
                .record("mark:3");

        assertThat(recorded.on("main", "bpf.marks.marks"))
                .singleElement()
                .matches(event -> event.getLong("who") >> 32 == 3);
    }

    @Test
    void perfStyleMapsWorkBesideBtfAndGlobals() throws Exception {
        Recorded recorded = new Jvm(Jdk.V17, directory)
                .recording("load=" + SOURCES.resolve("c/legacy_tracepoint.c")
                        + ",var.target_pid=%p,maps.sums.value[1]=1000")
                .record("marks:10");

        assertThat(entries(recorded, "sums")).isEqualTo(Map.of("0", "0", "1", "1045"));
    }

    @Test
    void theHowToGivesNumbersThatJmcCanChart() throws Exception {
        Path source = Built.ROOT.resolve("samples/src/main/bpf/writes.bpf.c");
        assertThat(Files.readString(Built.ROOT.resolve("docs/how-to-chart.md"))).contains(Files.readString(source));

        Recorded recorded = new Jvm(Jdk.V17, directory)
                .recording("load=" + source + ",var.target_pid=%p")
                .record("write:20");

        IItemCollection writes = recorded.jmc()
                .apply(ItemFilters.and(
                        ItemFilters.type("bpf.writes.events"),
                        ItemFilters.equals(JdkAttributes.EVENT_THREAD_NAME, "writer")));
        assertThat(writes.getAggregate(Aggregators.sum(Attribute.attr("bytes", "bytes", UnitLookup.NUMBER)))
                        .longValue())
                .isEqualTo(20 << 16);
    }

    private static Map<String, String> entries(Recorded recorded, String map) {
        return recorded.where("bpf.MapEntry", "map", map).stream()
                .collect(Collectors.toMap(entry -> entry.getString("key"), entry -> entry.getString("value")));
    }
}
