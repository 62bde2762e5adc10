package dev.bpfjfr.agent.jvm.threads;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps state for the application's objects. It takes no lock, since hooks run inside the scheduler of virtual threads.
 * An entry is reused once it is free, so that nothing is allocated unless thousands are in use at once. The table holds
 * its keys strongly.
 */
public final class IdentityTable<T extends IdentityTable.Entry> {
    private static final VarHandle KEYS = MethodHandles.arrayElementVarHandle(Object[].class);
    private static final VarHandle TIERS = MethodHandles.arrayElementVarHandle(Tier[].class);
    private static final int BUCKET = 8;
    private static final int FIRST_TIER_SIZE = 1 << 10;
    private static final int MAX_TIER_SIZE = 1 << 17;
    private static final int MAX_TIERS = 12;
    private static final int TRIES_PER_TIER = 3;

    /** Entries in further tiers are left to the GC, so that a peak does not hold its memory for good. */
    private static final int REUSING_TIERS = 2;

    /** The key of an entry that is in use, but cannot be found. */
    private static final Object HIDDEN = new Object();

    /** An entry goes from reserved to published, hidden and free. */
    public static class Entry {
        private @Nullable Tier tier;
        private int index;

        public final void publish(Object key) {
            KEYS.setRelease(requireNonNull(tier).keys, index, key);
        }

        /** Returns false if it does not have that key, as when another thread has hidden it first. */
        public final boolean hide(Object key) {
            return KEYS.compareAndSet(requireNonNull(tier).keys, index, key, HIDDEN);
        }

        public final boolean hasKey(Object key) {
            return isSame((Object) KEYS.getAcquire(requireNonNull(tier).keys, index), key);
        }

        public final void free() {
            free(requireNonNull(tier).reuses);
        }

        /** @param reuse false if another thread may still be using it */
        final void free(boolean reuse) {
            Tier own = requireNonNull(tier);
            if (!reuse) {
                own.entries[index] = null;
            }
            KEYS.setRelease(own.keys, index, (Object) null);
        }
    }

    /** A key whose bucket is full goes to the next tier. */
    private static final class Tier {
        final @Nullable Object[] keys;
        final @Nullable Entry[] entries;
        final boolean reuses;

        Tier(int level) {
            keys = new Object[(int) Math.min(MAX_TIER_SIZE, (long) FIRST_TIER_SIZE << (2 * level))];
            entries = new Entry[keys.length];
            reuses = level < REUSING_TIERS;
        }

        int bucket(int hash) {
            return hash * BUCKET & (keys.length - 1);
        }
    }

    private final @Nullable Tier[] tiers = new Tier[MAX_TIERS];
    private final Supplier<T> factory;
    private final AtomicInteger nextHash = new AtomicInteger();

    public IdentityTable(Supplier<T> factory) {
        this.factory = factory;
        // Links every VarHandle call, which would otherwise load classes inside a hook.
        T first = requireNonNull(reserve(this));
        first.publish(this);
        requireNonNull(find(this)).hasKey(this);
        first.hide(this);
        first.free();
    }

    @SuppressWarnings("ReferenceEquality") // The application's equals must not run.
    public static boolean isSame(@Nullable Object one, @Nullable Object other) {
        return one == other;
    }

    private @Nullable Tier tier(int level) {
        return level < MAX_TIERS ? (Tier) TIERS.getAcquire(tiers, level) : null;
    }

    @SuppressWarnings("unchecked") // Only the factory makes entries.
    private @Nullable T entry(Tier tier, int index) {
        return (T) tier.entries[index];
    }

    public @Nullable T find(Object key) {
        int hash = System.identityHashCode(key);
        int level = 0;
        for (Tier tier = tier(level); tier != null; tier = tier(++level)) {
            int first = tier.bucket(hash);
            for (int i = first; i < first + BUCKET; i++) {
                if (isSame((Object) KEYS.getAcquire(tier.keys, i), key)) {
                    return entry(tier, i);
                }
            }
        }
        return null;
    }

    /** An entry for the caller to fill in and publish under that key. Null if the table is full. */
    public @Nullable T reserve(Object key) {
        T entry = null;
        for (int level = 0; entry == null && level < MAX_TIERS; level++) {
            entry = reserve(level, System.identityHashCode(key));
        }
        return entry;
    }

    /** For a table that serves as a pool: an entry that will not be published. One hint tends to get the same again. */
    public @Nullable T reserveAny(Object hint) {
        T entry = reserve(0, System.identityHashCode(hint));
        for (int tries = 0; entry == null && tries < MAX_TIERS * TRIES_PER_TIER; tries++) {
            entry = reserve(tries / TRIES_PER_TIER, nextHash.incrementAndGet());
        }
        return entry;
    }

    private @Nullable T reserve(int level, int hash) {
        if (tier(level) == null) {
            TIERS.compareAndSet(tiers, level, (Tier) null, new Tier(level));
        }
        Tier tier = requireNonNull(tier(level));
        int first = tier.bucket(hash);
        for (int i = first; i < first + BUCKET; i++) {
            if (tier.keys[i] == null && KEYS.compareAndSet(tier.keys, i, (Object) null, HIDDEN)) {
                return entryOrNew(tier, i);
            }
        }
        return null;
    }

    private T entryOrNew(Tier tier, int index) {
        T entry = entry(tier, index);
        if (entry == null) {
            entry = factory.get();
            ((Entry) entry).tier = tier;
            ((Entry) entry).index = index;
            tier.entries[index] = entry;
        }
        return entry;
    }

    /** For each published entry. Another thread may hide it meanwhile. */
    public void forEach(BiConsumer<Object, T> action) {
        int level = 0;
        for (Tier tier = tier(level); tier != null; tier = tier(++level)) {
            for (int i = 0; i < tier.keys.length; i++) {
                Object key = (Object) KEYS.getAcquire(tier.keys, i);
                T entry = key == null || isSame(key, HIDDEN) ? null : entry(tier, i);
                if (key != null && entry != null) {
                    action.accept(key, entry);
                }
            }
        }
    }
}
