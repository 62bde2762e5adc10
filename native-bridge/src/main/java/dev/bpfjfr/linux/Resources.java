package dev.bpfjfr.linux;

import java.util.ArrayDeque;
import java.util.Deque;

/** Owns several resources and releases them in reverse order. Closing twice is harmless. */
public final class Resources implements Resource {
    private final Deque<Resource> owned = new ArrayDeque<>();

    public <T extends Resource> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    /** Hands everything to a new owner. Called last in a try block, it turns that block into a transaction. */
    public Resources transfer() {
        Resources heir = new Resources();
        heir.owned.addAll(owned);
        owned.clear();
        return heir;
    }

    @Override
    public boolean reopenOn(int cpu) throws BpfException {
        boolean any = false;
        for (Resource resource : owned) {
            any |= resource.reopenOn(cpu);
        }
        return any;
    }

    @Override
    public void close() {
        try {
            while (!owned.isEmpty()) {
                owned.pop().close();
            }
        } finally {
            // One that throws must not keep the rest open.
            if (!owned.isEmpty()) {
                close();
            }
        }
    }
}
