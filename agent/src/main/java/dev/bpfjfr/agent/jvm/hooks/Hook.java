package dev.bpfjfr.agent.jvm.hooks;

import org.jspecify.annotations.Nullable;

/** A place in a method, and what to do there. It is no record, since linking a record's hashCode loads classes. */
final class Hook {
    enum Place {
        /** Passes the first argument, if it is an object. */
        ENTRY,
        /** In a static method, whose first argument takes the place of the receiver. That may be null. */
        STATIC_ENTRY,
        /** Like {@link #ENTRY}. An exception bypasses it. */
        RETURN,
        /** Passes the object that is returned. */
        RESULT,
        /** As in a {@code finally} block. */
        EXIT,
        /** Passes the call's last argument, or its receiver if it has none. */
        BEFORE_CALL
    }

    final String method;
    final Place place;
    final @Nullable String callee;
    final BpfjfrAction action;

    /**
     * @param method its name, which may go on into its descriptor
     * @param callee for {@link Place#BEFORE_CALL}, the name of the method that is called
     */
    Hook(String method, Place place, @Nullable String callee, BpfjfrAction action) {
        this.method = method;
        this.place = place;
        this.callee = callee;
        this.action = action;
    }

    boolean isIn(String name, String descriptor) {
        return method.length() >= name.length() && name.concat(descriptor).startsWith(method);
    }
}
