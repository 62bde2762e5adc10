package dev.bpfjfr.agent.jvm.hooks;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What hooked methods call. The build moves this class and {@link BpfjfrAction} into {@code java.lang}, the one package
 * that every class loader and module can see, so they may refer to no other class of the agent.
 */
@SuppressWarnings({"NonFinalStaticField", "StaticAssignmentOfThrowable"}) // The agent's thread reports a failure.
public final class BpfjfrHooks {
    private static volatile @Nullable BpfjfrAction[] actions = new BpfjfrAction[0];
    private static volatile @Nullable Throwable failure;

    private BpfjfrHooks() {}

    public static void call(@Nullable Object value, Object self, int number) {
        try {
            BpfjfrAction action = actions[number];
            if (action != null) {
                action.run(self, value);
            }
        } catch (Throwable e) {
            failure = e;
        }
    }

    /** Returns the number by which hooked code names the action. */
    public static synchronized int add(BpfjfrAction action) {
        @Nullable BpfjfrAction[] more = Arrays.copyOf(actions, actions.length + 1);
        more[actions.length] = action;
        actions = more;
        return more.length - 1;
    }

    /** Calls that are under way keep the hooked code, so the number is never used again. */
    public static synchronized void remove(int number) {
        @Nullable BpfjfrAction[] fewer = actions.clone();
        fewer[number] = null;
        actions = fewer;
    }

    /** What an action last threw since the previous call. */
    public static @Nullable Throwable takeFailure() {
        Throwable latest = failure;
        failure = null;
        return latest;
    }
}
