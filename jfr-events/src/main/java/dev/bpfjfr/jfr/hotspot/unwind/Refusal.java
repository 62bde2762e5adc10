package dev.bpfjfr.jfr.hotspot.unwind;

/** The bytes do not describe a stack for certain. This is an everyday outcome, so it has no stack trace. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    public Refusal(String reason) {
        super(reason, null, false, false);
    }

    static void unless(boolean holds, String reason) throws Refusal {
        if (!holds) {
            throw new Refusal(reason);
        }
    }
}
