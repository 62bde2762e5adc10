package dev.bpfjfr.it.support;

import com.google.gson.JsonParser;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A network plugin in network and mount namespaces of its own, with {@code plugin.bpf.o} pinned in {@code bpffs/}. */
public final class Plugin implements AutoCloseable {
    private final Path directory;
    private final Child keeper;

    public Plugin(Path directory) throws Exception {
        this.directory = directory;
        String script = """
                mkdir bpffs
                mount -t bpf bpf bpffs
                bpftool prog loadall %s bpffs/.
                echo ready
                read -r end
                """.formatted(Built.object("plugin"));
        keeper = new Child(directory, List.of("unshare", "--net", "--mount", "sh", "-ec", script));
        keeper.awaitLine("ready");
    }

    /** Runs a command in its namespaces. */
    public String[] wrapper() {
        return new String[] {"nsenter", "--target=" + keeper.pid(), "--net", "--mount", "--wd"};
    }

    public Child start(String script) throws Exception {
        return new Child(
                directory,
                Stream.concat(Stream.of(wrapper()), Stream.of("sh", "-ec", script))
                        .toList());
    }

    public String run(String script) throws Exception {
        try (Child shell = start(script)) {
            return shell.finish().quietOutput();
        }
    }

    /** Other tests may have loaded programs of the same name. */
    public int id(String pin) throws Exception {
        return JsonParser.parseString(run("bpftool --json prog show pinned bpffs/" + pin))
                .getAsJsonObject()
                .get("id")
                .getAsInt();
    }

    public String networkNamespace() throws Exception {
        return run("stat -Lc %i /proc/self/ns/net").strip();
    }

    @Override
    public void close() {
        keeper.close();
    }
}
