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

    /**
     * Moves all resources to a new owner. Call it last in a try-with-resources block, so that the block closes them
     * only if it fails.
     */
    public Resources transfer() {
        Resources newOwner = new Resources();
        newOwner.owned.addAll(owned);
        owned.clear();
        return newOwner;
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
            // If one close() throws, the remaining resources must still be closed.
            if (!owned.isEmpty()) {
                close();
            }
        }
    }
}
