package dev.bpfjfr.it.support;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A container engine's default seccomp profile, whose rules depend on the container's capabilities. */
public enum SeccompProfile {
    /** Debian 12's, which passes bpf(2) and perf_event_open(2) only with CAP_SYS_ADMIN. */
    DEBIAN,

    /** Debian's, but as in Docker 26, CAP_BPF lets bpf(2) pass and CAP_PERFMON perf_event_open(2). */
    BY_CAPABILITY;

    private static final String DEBIAN_FILE = "/usr/share/containers/seccomp.json";
    private static final Map<String, String> NEWER_RULES = Map.of("CAP_BPF", "bpf", "CAP_PERFMON", "perf_event_open");
    private static final String ARCHITECTURE = Built.HOST.equals("x86_64") ? "amd64" : "arm64";

    /** The form that an OCI runtime takes, which has no conditions. */
    JsonObject resolve(List<String> capabilities) throws IOException {
        JsonObject profile =
                JsonParser.parseString(Files.readString(Path.of(DEBIAN_FILE))).getAsJsonObject();
        JsonArray rules = new JsonArray();
        for (JsonElement element : profile.getAsJsonArray("syscalls")) {
            JsonObject rule = element.getAsJsonObject();
            // A later Debian has the newer rules, and must give the same results.
            boolean newer = condition(rule, "includes", "caps").stream().anyMatch(NEWER_RULES::containsKey);
            if (applies(rule, capabilities) && !newer) {
                rules.add(only(rule, "names", "action", "errnoRet", "args"));
            }
        }
        if (this == BY_CAPABILITY) {
            capabilities.stream().filter(NEWER_RULES::containsKey).forEach(held -> allow(rules, NEWER_RULES.get(held)));
        }
        JsonObject resolved = only(profile, "defaultAction", "defaultErrnoRet");
        resolved.add("syscalls", rules);
        return resolved;
    }

    /** As the engines decide it. No rule's {@code minKernel} is newer than the oldest kernel that bpfjfr runs on. */
    private static boolean applies(JsonObject rule, List<String> capabilities) {
        List<String> architectures = condition(rule, "includes", "arches");
        return (architectures.isEmpty() || architectures.contains(ARCHITECTURE))
                && !condition(rule, "excludes", "arches").contains(ARCHITECTURE)
                && capabilities.containsAll(condition(rule, "includes", "caps"))
                && condition(rule, "excludes", "caps").stream().noneMatch(capabilities::contains);
    }

    private static List<String> condition(JsonObject rule, String kind, String key) {
        List<String> values = new ArrayList<>();
        if (rule.get(kind) instanceof JsonObject conditions && conditions.get(key) instanceof JsonArray array) {
            array.forEach(value -> values.add(value.getAsString()));
        }
        return values;
    }

    private static void allow(JsonArray rules, String syscall) {
        JsonElement name = new Gson().toJsonTree(syscall);
        rules.forEach(rule -> rule.getAsJsonObject().getAsJsonArray("names").remove(name));
        rules.add(new Gson().toJsonTree(Map.of("names", List.of(syscall), "action", "SCMP_ACT_ALLOW")));
    }

    private static JsonObject only(JsonObject object, String... keys) {
        JsonObject part = object.deepCopy();
        part.keySet().retainAll(List.of(keys));
        return part;
    }
}
