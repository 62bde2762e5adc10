package dev.bpfjfr.collector.programs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class CodeIndexTest {
    private static final long BASE = 0xffffffffc0000ff0L;
    private static final long SECOND = 1_000_000_000;

    private final CodeIndex index = new CodeIndex();

    private Program load(int id, long address, int size, long time) {
        Program program = new Program(id, "");
        program.loadedAt = time;
        program.functions = List.of(new FunctionCode(0, "f", "", address, size, null, null));
        index.add(program);
        return program;
    }

    private void unload(Program program, long time) {
        program.unloadedAt = time;
        index.retire(program, time);
    }

    private String at(long address, long time) {
        CodeIndex.Place place = index.find(address, time);
        return place == null ? "none" : place.program().id + "+" + place.offset();
    }

    @Test
    void aReusedAddressBelongsToWhoeverHadItThen() {
        unload(load(1, BASE, 64, SECOND), 2 * SECOND);
        load(2, BASE + 16, 16, 2 * SECOND + 10);

        assertThat(List.of(
                        at(BASE + 20, 0),
                        at(BASE + 20, SECOND),
                        at(BASE + 20, 2 * SECOND + 5),
                        at(BASE + 20, 2 * SECOND + 10)))
                .containsExactly("none", "1+20", "1+20", "2+4");
        assertThat(List.of(at(BASE + 63, SECOND), at(BASE + 64, SECOND), at(BASE + 40, 3 * SECOND)))
                .containsExactly("1+63", "none", "none");
    }

    @Test
    void programsThatAreLongGoneAreForgotten() {
        unload(load(1, BASE, 64, 0), SECOND);
        unload(load(2, BASE + 64, 64, 0), 60 * SECOND);

        assertThat(List.of(at(BASE, 1), at(BASE + 64, 1))).containsExactly("none", "2+0");
    }
}
