package dev.bpfjfr.protocol.waits;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WaitTableTest {
    private static final int ENTRY_BYTES = 512;
    private static final int LAST_PLACE = 30;
    private static final int FILE = 1 << 10;
    private static final int SOCKET = 2 << 10;
    private static final int FIRST_GENERATION = 1 << 15;

    private final WaitTable table = new WaitTable(ByteBuffer.allocate(2 * ENTRY_BYTES), layout());
    private final ByteBuffer totals = ByteBuffer.allocate(ENTRY_BYTES).order(LITTLE_ENDIAN);

    /** Rows are laid out as in wait_table.h. All other names only get a number of their own. */
    private static WaitLayout layout() {
        Map<String, Integer> values = new HashMap<>() {
            @Override
            public Integer get(Object name) {
                return computeIfAbsent((String) name, unused -> size());
            }
        };
        values.putAll(Map.of("wait_entry", ENTRY_BYTES, "WAIT_TARGETS", 1, "WAIT_ROWS", 1, "wait_target.id", 0));
        values.putAll(Map.of("wait_row.totals", 16, "ROW_TOTALS", LAST_PLACE + 1, "wait_total", 16));
        values.putAll(Map.of("wait_total.target", 0, "wait_total.count", 4, "wait_total.time", 8));
        values.putAll(Map.of("ID_CAUSE_SHIFT", 10, "ID_IDLE_SHIFT", 14, "ID_GENERATION_SHIFT", 15));
        values.putAll(Map.of("WAIT_FILE", 1, "WAIT_SOCKET", 2));
        return new WaitLayout(values, Map.of());
    }

    private void set(int place, int id, int count, long nanos) {
        totals.position(16 + 16 * place).putInt(id).putInt(count).putLong(nanos);
    }

    private WaitTable.Row row() {
        WaitTable.Row row = table.new Row();
        row.read(totals, 0);
        return row;
    }

    private static WaitTotal other(CauseId cause, long count, long nanos) {
        return new WaitTotal(WaitKind.other(cause, false), count, nanos);
    }

    @Test
    void onlyWhatWasAddedIsListedWithTheMostTimeFirst() {
        set(0, FILE, 2, 50);
        set(7, SOCKET | FIRST_GENERATION, 9, 900);
        WaitTable.Row earlier = row();
        assertThat(row().since(earlier)).isEmpty();

        set(0, FILE, 3, 60);
        set(LAST_PLACE, SOCKET, 4, 1L << 56);

        assertThat(row().since(earlier))
                .containsExactly(other(CauseId.SOCKET, 4, 1L << 56), other(CauseId.FILE, 1, 10));
    }

    @Test
    void aTotalThatGaveItsPlaceAwayIsNotCountedAgain() {
        set(20, FILE | FIRST_GENERATION, 2, 50);
        WaitTable.Row earlier = row();

        set(1, FILE, 3, 80);
        set(20, SOCKET | FIRST_GENERATION, 1, 10);

        assertThat(row().since(earlier)).containsExactly(other(CauseId.FILE, 1, 30), other(CauseId.SOCKET, 1, 10));
    }

    @Test
    void aCountIsKeptThatIsReadBeforeItsTime() {
        set(1, FILE, 2, 50);
        WaitTable.Row earlier = row();

        set(1, FILE, 3, 50);

        assertThat(row().since(earlier)).containsExactly(other(CauseId.FILE, 1, 0));
    }
}
