package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.linux.btf.Btf;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;

/** Another process that loads variants of {@code bystander.bpf.o}. */
public final class Bystanders implements AutoCloseable {
    public static final String NAME = "bystander_with_a_long_name";
    public static final String SUBPROGRAM = "scramble_in_a_subprogram";
    public static final int UNTIL_CLOSED = -1;

    private final Child loader;
    private final List<Integer> ids;

    /** Returns when all have been loaded. */
    public Bystanders(Path directory, int count, int lifetimeMicros) throws Exception {
        this(directory, "bystander", count, lifetimeMicros);
    }

    public Bystanders(Path directory, String object, int count, int lifetimeMicros, String... more) throws Exception {
        Stream<Object> command = Stream.of(Built.LOADER, Built.object(object), count, lifetimeMicros);
        loader = new Child(
                directory,
                Stream.concat(command, Stream.of(more)).map(String::valueOf).toList());
        ids = loader.awaitLine("done").stream().map(Integer::valueOf).toList();
    }

    /** Every one of them has its name, type, tag, loader, functions, source lines and BTF in the recording. */
    public static void assertComplete(Recorded recorded, List<Integer> ids, int count) {
        Map<Integer, List<RecordedEvent>> loads = byProgram(recorded, "bpf.ProgramLoad");
        Map<Integer, List<RecordedEvent>> functions = byProgram(recorded, "bpf.Function");
        functions.values().forEach(all -> all.sort(Comparator.comparingInt(one -> one.getInt("functionIndex"))));
        assertThat(recorded.texts("bpf.DataLoss", "source")).noneMatch(source -> source.startsWith("programs"));
        assertThat(ids).hasSize(count).allSatisfy(id -> {
            assertThat(Stream.of("complete", "programName", "programType", "loaderName")
                            .map(loads.get(id).get(0)::<Object>getValue))
                    .containsExactly(true, NAME, "raw_tracepoint", "loader");
            assertThat(functions.get(id))
                    .extracting(function -> function.getString("functionName"))
                    .containsExactly(NAME, SUBPROGRAM);
            assertThat(functions.get(id).get(1).getString("lines"))
                    .contains("bpf_get_prandom_u32")
                    .doesNotContain("null");
        });
        assertThat(ids.stream().map(id -> loads.get(id).get(0).getString("tag")))
                .doesNotHaveDuplicates();
        assertThat(ids.stream()
                        .map(id -> loads.get(id).get(0).getInt("btfDataId"))
                        .distinct())
                .singleElement()
                .satisfies(btf -> {
                    Btf types = Btf.parse(Base64.getDecoder()
                            .decode(recorded.only("bpf.Btf", "btfId", btf).getString("data")));
                    types.validate();
                    assertThat(types.find(SUBPROGRAM)).hasSize(1);
                });
    }

    private static Map<Integer, List<RecordedEvent>> byProgram(Recorded recorded, String type) {
        return recorded.events(type).stream().collect(Collectors.groupingBy(event -> event.getInt("programId")));
    }

    public List<Integer> ids() {
        return ids;
    }

    public int pid() {
        return (int) loader.pid();
    }

    @Override
    public void close() {
        loader.close();
    }
}
