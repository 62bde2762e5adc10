package dev.bpfjfr.it.support;

import java.nio.file.Path;
import java.util.List;

/** Another process that loads variants of {@code bystander.bpf.o}. */
public final class Bystanders implements AutoCloseable {
    public static final String NAME = "bystander_with_a_long_name";
    public static final String SUBPROGRAM = "scramble_in_a_subprogram";
    public static final int UNTIL_CLOSED = -1;

    private final Child loader;
    private final List<Integer> ids;

    /** Returns when all have been loaded. */
    public Bystanders(Path directory, int count, int lifetimeMicros) throws Exception {
        loader = new Child(
                directory,
                List.of(
                        Built.LOADER.toString(),
                        Built.object("bystander").toString(),
                        "" + count,
                        "" + lifetimeMicros));
        ids = loader.awaitLine("done").stream().map(Integer::valueOf).toList();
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
