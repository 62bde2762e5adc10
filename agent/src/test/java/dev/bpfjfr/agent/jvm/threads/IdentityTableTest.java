package dev.bpfjfr.agent.jvm.threads;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IdentityTableTest {
    private static final class Value extends IdentityTable.Entry {
        Object owner;
    }

    private final AtomicInteger made = new AtomicInteger();
    private final IdentityTable<Value> table = new IdentityTable<>(() -> {
        made.incrementAndGet();
        return new Value();
    });

    private Value put(Object key) {
        Value value = table.reserve(key);
        value.owner = key;
        value.publish(key);
        return value;
    }

    @Test
    void equalKeysAreNotTheSame() {
        put(new ArrayList<>());

        assertThat(table.find(new ArrayList<>())).isNull();
    }

    @Test
    void onlyOneCallerHidesAnEntry() {
        Object key = new Object();
        Value value = put(key);

        assertThat(List.of(value.hide(key), value.hide(key))).containsExactly(true, false);
        assertThat(table.find(key)).isNull();
    }

    @Test
    void asAPoolItServesOneHintAnyNumberOfTimes() {
        assertThat(Stream.generate(() -> table.reserveAny(this))
                        .limit(50_000)
                        .filter(Objects::nonNull)
                        .distinct()
                        .count())
                .isEqualTo(50_000);
    }

    @Test
    void itGrowsToHalfAMillionKeys() {
        List<Object> keys = Stream.generate(Object::new).limit(500_000).toList();
        keys.forEach(this::put);
        AtomicInteger visited = new AtomicInteger();
        table.forEach((key, value) -> visited.incrementAndGet());

        assertThat(keys.stream().filter(key -> table.find(key).owner == key).count())
                .isEqualTo(keys.size());
        assertThat(visited).hasValue(keys.size());
    }

    @Test
    void threadsNeverShareAnEntryAndReuseThem() {
        long intact = IntStream.range(0, 1_000_000)
                .parallel()
                .filter(i -> {
                    Object key = new Object();
                    Value value = put(key);
                    boolean isOwn = table.find(key).owner == key && value.hide(key);
                    value.free();
                    return isOwn;
                })
                .count();

        assertThat(intact).isEqualTo(1_000_000);
        assertThat(made).hasValueLessThan(5200);
    }
}
