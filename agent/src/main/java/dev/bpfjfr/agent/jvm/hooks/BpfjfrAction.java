package dev.bpfjfr.agent.jvm.hooks;

import org.jspecify.annotations.Nullable;

/** What a hook does. See {@link BpfjfrHooks}. */
public interface BpfjfrAction {
    /**
     * @param self the object whose method is hooked
     * @param value what the kind of hook passes: an argument, or the result
     */
    void run(Object self, @Nullable Object value) throws Throwable;
}
