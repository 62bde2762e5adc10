package dev.bpfjfr.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake gives one message, the application runs regardless, and {@code doctor} says the same beforehand. */
class BadInputIT {
    private static final String[] NO_CAPABILITIES = {"setpriv", "--bounding-set=-all", "--inh-caps=-all"};

    @TempDir
    Path directory;

    /** Options, and what their message has to say. */
    private static Map<String, List<String>> mistakes() {
        String settings = "load=" + Built.object("settings") + ",";
        Map<String, List<String>> mistakes = new LinkedHashMap<>();
        mistakes.put("load=absent.o", List.of("absent.o", "no such file", "Check the path"));
        mistakes.put("load=truncated.o", List.of("truncated.o", "truncated after 1000 bytes", "build it again"));
        mistakes.put("load=text.o", List.of("text.o", "not an ELF file", "clang"));
        mistakes.put("load=" + Built.LOADER, List.of("not for little-endian BPF", "-target bpf"));
        mistakes.put("load=damaged.o", List.of("damaged.o", "damaged", "build it again"));
        mistakes.put("load=misplaced.o", List.of("misplaced.o", "damaged", "symbol", "build it again"));
        mistakes.put("load=huge.o", List.of("larger than 64 MiB"));
        mistakes.put("load=ops.c", List.of("struct_ops map"));
        mistakes.put("load=wide.c", List.of("more than 120 fields"));
        mistakes.put("load=deep.c", List.of("nested more than 32 deep"));
        mistakes.put("load=broken.c", List.of("clang failed", "broken.c:1:", "error:"));
        mistakes.put(settings + "skip=on_seek", List.of("program 'on_seek'", "Did you mean on_lseek?"));
        mistakes.put(
                settings + "attach.on_lseek=kprobe:vfs_read",
                List.of("'on_lseek' to kprobe:vfs_read", "context is different"));
        mistakes.put("load=offset.c", List.of("countdown+1", "in the middle of an instruction"));
        mistakes.put("load=.", List.of("not a regular file"));
        mistakes.put(settings + "maps.echo.type=echo", List.of("map 'echo'", "Did you mean echos?"));
        mistakes.put(settings + "maps.echos.type=eccho", List.of("no struct 'eccho'", "Did you mean echo?"));
        mistakes.put(settings + "maps.echos.start=label", List.of("no integer member 'label' for start="));
        mistakes.put(settings + "var.smal=1", List.of("variable 'smal'", "Did you mean small?"));
        mistakes.put(settings + "var.small=32768", List.of("'32768' does not fit", "from -32768 to 32767"));
        mistakes.put(settings + "var.mode=fast", List.of("FAST, SLOW"));
        mistakes.put(settings + "maps.counters.event=cyles", List.of("counter 'cyles'", "Did you mean cycles?"));
        mistakes.put(settings + "maps.counters.event=cpu-clock/perod=1/", List.of("no term 'perod'", "period"));
        mistakes.put(
                settings + "maps.counters.event[99999]=cpu-clock", List.of("key 99999 is out of range", "Use keys"));
        mistakes.put(settings + "maps.echos.event=cpu-clock", List.of("not a BPF_MAP_TYPE_PERF_EVENT_ARRAY"));
        mistakes.put(
                Built.load("no_typed_target"), List.of("'misspelled'", "no tracepoint 'sched_swich'", "sched_switch"));
        mistakes.put(
                Built.load("unverifiable"),
                List.of("'careless'", "verifier refused", "*unchecked = 42;", "invalid mem access"));
        mistakes.put(Built.load("unrelocatable"), List.of("'read_nameless'", "failed to relocate"));
        mistakes.put(
                Built.load("stale_targets"),
                List.of("'old_syscall' to kprobe:sys_write", "'no_tracepoint'", "syscalls:sys_enter_lseek"));
        mistakes.put(Built.load("marks") + "," + Built.load("marks"), List.of("bpf.marks.", "name is taken", "name="));
        mistakes.put("probe=tracepoint:*:*", List.of("the limit is 100", "Narrow the pattern"));
        mistakes.put("probe=tracepoint:nothing:*", List.of("nothing matches"));
        mistakes.put("probe=syscall:fsynk", List.of("syscall:fsynk", "Did you mean fsync"));
        mistakes.put("probe=syscall:fsync,counters=cpu-clok", List.of("Did you mean cpu-clock?"));
        mistakes.put("probe=uprobe:libnone:crc", List.of("no library called 'libnone'"));
        mistakes.put("probe=uprobe:libc:maloc", List.of("no function 'maloc'", "malloc"));
        mistakes.put("probe=uprobe:libc:strlen", List.of("would never fire"));
        mistakes.put("probe=usdt:libjvm:hotspot:gc_begin", List.of("Did you mean hotspot:gc__begin"));
        mistakes.put(
                "probe=ucall:libjvm:AsyncGetCallTrace", List.of("could crash the JVM", "HotSpot reads that address"));
        mistakes.put("probe=uretprobe:libc:__vfork", List.of("could crash the JVM", "returns twice"));
        mistakes.put("probe=software:cpu-clock:1", List.of("slow the whole host"));
        return mistakes;
    }

    @Test
    void eachMistakeIsExplainedAndTheRestRuns() throws Exception {
        Files.write(directory.resolve("truncated.o"), Arrays.copyOf(Files.readAllBytes(Built.object("marks")), 1000));
        Files.writeString(directory.resolve("text.o"), "int main;");
        Files.writeString(directory.resolve("broken.c"), "int main(");
        Files.writeString(
                directory.resolve("offset.c"),
                "__attribute__((section(\"uprobe/" + Built.WORKLOAD
                        + ":countdown+1\"))) int inside(void *c) { return 1; }");
        byte[] damaged = Files.readAllBytes(Built.object("marks"));
        // The first type is a pointer; this makes its target one that does not exist.
        damaged[new String(damaged, ISO_8859_1).indexOf("\u009f\u00eb\u0001\u0000\u0018") + 24 + 10] = 0x7f;
        Files.write(directory.resolve("damaged.o"), damaged);
        writeObjectsPastTheLimits();
        String options = String.join(",", mistakes().keySet());
        Jvm jvm = new Jvm(Jdk.V17, directory).recording(options);

        Child.Result result = jvm.run("mark:1", "hello", "exit:7");

        assertThat(result.status()).isEqualTo(7);
        assertThat(result.out()).isEqualTo("hello\n");
        assertThat(result.err()).doesNotContain("Exception", "\tat ", "libbpf:");
        List<String> messages = Arrays.stream(result.err().split("(?m)^bpfjfr: "))
                .skip(1)
                .map(String::strip)
                .toList();
        assertThat(messages).hasSameSizeAs(mistakes().keySet());
        Iterator<String> message = messages.iterator();
        mistakes()
                .forEach((option, phrases) ->
                        assertThat(message.next()).as(option).contains(phrases));

        Recorded recorded = jvm.recorded();
        assertThat(recorded.where("bpf.Feature", "active", false))
                .extracting(feature -> feature.getString("reason"))
                .containsAll(messages);
        assertThat(recorded.events("bpf.marks.marks")).hasSize(1);
        assertThat(recorded.events("bpf.stale_targets.hits"))
                .as("a partly attached object is rolled back")
                .isEmpty();

        Child.Result doctor =
                Child.run(directory, Jdk.V17.tool("java"), "-jar", Built.JAR, "doctor", "--json", options);
        assertThat(doctor.status()).isEqualTo(1);
        assertThat(doctor.err()).isEmpty();
        assertThat(reasons(doctor.out()).values()).containsAll(messages);
    }

    private void writeObjectsPastTheLimits() throws Exception {
        try (RandomAccessFile huge =
                new RandomAccessFile(directory.resolve("huge.o").toFile(), "rw")) {
            huge.setLength((64 << 20) + 1);
        }
        Child.run(directory, "llvm-objcopy", "--add-symbol=stray=license:99999", Built.object("marks"), "misplaced.o")
                .quietOutput();
        String object = """
                #include <linux/bpf.h>
                #include <bpf/bpf_helpers.h>
                struct event { %s } *unused;
                struct { __uint(type, BPF_MAP_TYPE_%s); __uint(max_entries, 4096); } events SEC(".maps");
                SEC("raw_tp/sched_wait_task") int idle(void *context) { return 0; }
                """;
        String wide = IntStream.range(0, 121).mapToObj(i -> "int m" + i + ";").collect(Collectors.joining());
        String deep = "struct {".repeat(40) + "int m;" + "} m;".repeat(40);
        Files.writeString(directory.resolve("wide.c"), object.formatted(wide, "RINGBUF"));
        Files.writeString(directory.resolve("deep.c"), object.formatted(deep, "RINGBUF"));
        Files.writeString(directory.resolve("ops.c"), object.formatted("int m;", "STRUCT_OPS"));
    }

    static Map<String, String> reasons(String json) {
        Map<String, String> reasons = new HashMap<>();
        for (JsonElement element : JsonParser.parseString(json).getAsJsonArray()) {
            JsonObject status = element.getAsJsonObject();
            reasons.put(
                    status.get("feature").getAsString(),
                    status.get("reason").isJsonNull()
                            ? null
                            : status.get("reason").getAsString());
        }
        return reasons;
    }

    @Test
    void missingPrivilegesGiveOneLineForTheDefaultsAndOneForEachOtherFeature() throws Exception {
        Jvm jvm = new Jvm(Jdk.V25, directory).under(NO_CAPABILITIES).recording(Built.load("marks"));

        Child.Result result = jvm.run("exit:7");

        assertThat(result.status()).isEqualTo(7);
        assertThat(result.err().lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("Sampling from /proc", "EPERM", "CAP_BPF and CAP_PERFMON"),
                        line -> assertThat(line).contains("marks.bpf.o", "EPERM", "CAP_BPF and CAP_PERFMON"));
        assertThat(jvm.recorded().feature("programs").getBoolean("active")).isFalse();
    }

    @Test
    void whatTheCapabilitiesAllowStillRuns() throws Exception {
        Jvm jvm = new Jvm(Jdk.V17, directory)
                .under("setpriv", "--bounding-set=-all,+bpf,+perfmon", "--inh-caps=-all")
                .recording("probe=rawtracepoint:sys_exit");

        Child.Result result = jvm.run("hello");

        assertThat(result.err().lines().findFirst().orElseThrow())
                .contains("CAP_SYS_ADMIN", "earlier programs are not listed");
        assertThat(jvm.recorded()
                        .only("bpf.ProgramLoad", "programName", "bpfjfr_raw_arguments")
                        .getBoolean("own"))
                .isTrue();
        assertThat(jvm.recorded().on("main", "bpf.Probe")).isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "porgrams=off | nearest valid option is programs=",
                "wait=maybe | Use one of: on, off",
                "strict=on,load=absent.o | because of strict=on",
                "strict=on,file=absent/out.jfr | there is no directory"
            })
    void someMistakesEndTheJvmBeforeMain(String options, String message) throws Exception {
        Child.Result result = new Jvm(Jdk.V17, directory).agent(options).run("hello");

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).startsWith("bpfjfr: ").contains(message).doesNotContain("\tat ");
    }

    @Test
    void strictInsistsOnlyOnWhatTheOptionsName() throws Exception {
        assertThat(new Jvm(Jdk.V17, directory)
                        .under(NO_CAPABILITIES)
                        .agent("strict=on")
                        .run("hello")
                        .out())
                .isEqualTo("hello\n");
        assertThat(new Jvm(Jdk.V17, directory)
                        .under(NO_CAPABILITIES)
                        .agent("strict=on,programs=on")
                        .run("hello")
                        .status())
                .isEqualTo(1);
    }

    @Test
    void deniedNativeAccessIsHonoured() throws Exception {
        Jvm jvm = new Jvm(Jdk.V25, directory)
                .flags("--illegal-native-access=deny")
                .recording("wait=on");

        Child.Result result = jvm.run("hello");

        assertThat(result.out()).isEqualTo("hello\n");
        assertThat(result.err()).hasLineCount(1).contains("--enable-native-access=ALL-UNNAMED");
        assertThat(jvm.recorded().feature("programs").getBoolean("active")).isFalse();
        assertThat(jvm.flags("--enable-native-access=ALL-UNNAMED")
                        .record("hello")
                        .feature("programs")
                        .getBoolean("active"))
                .isTrue();
    }

    @Test
    void theCommandLineKeepsToItsStatuses() throws Exception {
        String java = Jdk.V17.tool("java");
        assertThat(Child.run(directory, java, "-jar", Built.JAR, "doctor").quietOutput())
                .contains("yes    programs", "yes    tracepoint");
        assertThat(Child.run(directory, java, "-jar", Built.JAR, "doctor", "--help")
                        .quietOutput())
                .contains("--json");
        assertThat(Child.run(directory, java, "-jar", Built.JAR).status()).isEqualTo(2);
        assertThat(Child.run(directory, java, "-jar", Built.JAR, "doctor", "nonsense=1")
                        .status())
                .isEqualTo(2);
    }
}
