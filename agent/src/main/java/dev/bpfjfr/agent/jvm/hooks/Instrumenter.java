package dev.bpfjfr.agent.jvm.hooks;

import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.linux.Resource;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Watches for the classes that show that a library is in use, and hooks classes as they load or by retransforming them.
 * {@link #transform} runs for every class that loads, on any thread. One thread at a time may call the other methods.
 */
public final class Instrumenter implements ClassFileTransformer, Resource {
    private static final long SET_UP_TIMEOUT_SECONDS = 3;

    /** A class that was being defined during a scan is past the transformer, and not yet in the JVM's list. */
    private static final long RESCAN_NANOS = 1_000_000_000;

    /** Sets up the hooks for a library. */
    public interface Listener {
        void found(@Nullable ClassLoader loader);
    }

    /** Class loaders go by their identity hash, so that none is kept alive. */
    private static final class Target {
        final Map<Hook, Integer> numbers = new LinkedHashMap<>();
        final Set<Integer> doneIn = ConcurrentHashMap.newKeySet();

        @Nullable
        Listener listener;
    }

    private static final class Found {
        final Listener listener;
        final @Nullable ClassLoader loader;
        final CountDownLatch done = new CountDownLatch(1);

        Found(Listener listener, @Nullable ClassLoader loader) {
            this.listener = listener;
            this.loader = loader;
        }
    }

    private final JdkAccess jdk;
    private final Instrumentation instrumentation;
    private final Runnable wakeUp;
    private final Map<String, Target> targets = new ConcurrentHashMap<>();
    private final Queue<Found> found = new ConcurrentLinkedQueue<>();
    private final boolean waits;
    private volatile @Nullable Thread settingUp;
    private volatile @Nullable Throwable failure;
    private boolean changed;
    private boolean rescanIsDue;
    private long scannedAt;

    /**
     * @param wakeUp has {@link #update} called
     * @param waits whether a thread that loads a library waits until it is hooked, so that no request is missed
     */
    public Instrumenter(JdkAccess jdk, Runnable wakeUp, boolean waits) {
        this.jdk = jdk;
        instrumentation = jdk.instrumentation();
        this.wakeUp = wakeUp;
        this.waits = waits;
        // Loads the transformer's own classes, before it is called while others load.
        new Found(loader -> {}, null).done.countDown();
        instrumentation.addTransformer(this, true);
    }

    /** The listener is called once for each class loader that defines the class, which must not be one that gets hooks. */
    public void watch(String className, Listener listener) {
        Target target = new Target();
        target.listener = listener;
        targets.put(className.replace('.', '/'), target);
        changed = true;
    }

    /** A class that already has hooks keeps those: they serve any class loader's copy of it. */
    public void install(Hooks hooks) {
        for (Hooks.InClass type : hooks.classes()) {
            if (!type.hooks.isEmpty() && !targets.containsKey(type.name)) {
                Target target = new Target();
                type.hooks.forEach(hook -> target.numbers.put(hook, BpfjfrHooks.add(hook.action)));
                targets.put(type.name, target);
                changed = true;
            }
        }
    }

    /** Calls the listeners, and hooks the classes that are loaded already. Returns whether it must be called again soon. */
    public boolean update() {
        List<Found> handled = new ArrayList<>();
        settingUp = Thread.currentThread();
        try {
            List<Class<?>> unhooked = new ArrayList<>();
            if (rescanIsDue && System.nanoTime() - scannedAt >= RESCAN_NANOS) {
                rescanIsDue = false;
                scan(unhooked);
            }
            while (changed || !found.isEmpty()) {
                for (Found next = found.poll(); next != null; next = found.poll()) {
                    handled.add(next);
                    next.listener.found(next.loader);
                }
                changed = false;
                scan(unhooked);
                rescanIsDue = true;
                scannedAt = System.nanoTime();
            }
            // Last, so that a running server has no request before its framework and its executors are hooked too.
            retransform(unhooked);
            return rescanIsDue;
        } finally {
            settingUp = null;
            handled.forEach(each -> each.done.countDown());
        }
    }

    private void scan(List<Class<?>> unhooked) {
        for (Class<?> type : jdk.loadedClasses()) {
            Target target = targetOf(type);
            if (target != null && target.doneIn.add(System.identityHashCode(type.getClassLoader()))) {
                if (target.listener != null) {
                    found.add(new Found(target.listener, type.getClassLoader()));
                } else {
                    unhooked.add(type);
                }
            }
        }
    }

    private @Nullable Target targetOf(Class<?> type) {
        return targets.get(type.getName().replace('.', '/'));
    }

    /** Each retransformation is a safepoint, so all classes go in one. */
    private void retransform(List<Class<?>> classes) {
        try {
            if (!classes.isEmpty()) {
                instrumentation.retransformClasses(classes.toArray(new Class<?>[0]));
            }
        } catch (UnmodifiableClassException | RuntimeException | LinkageError | InternalError e) {
            failure = e;
        }
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> redefined,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        Target target = name == null ? null : targets.get(name);
        if (target == null) {
            return null;
        }
        boolean isNew = target.doneIn.add(System.identityHashCode(loader));
        try {
            if (target.listener == null) {
                return new HookWriter(bytes, target.numbers).bytes();
            } else if (isNew) {
                announce(new Found(target.listener, loader));
            }
        } catch (RuntimeException | LinkageError e) {
            failure = e;
        }
        return null;
    }

    private void announce(Found library) {
        found.add(library);
        wakeUp.run();
        try {
            if (waits && !Thread.currentThread().equals(settingUp)) {
                // The timeout ends the deadlock that arises if hooking needs the class that this thread is loading.
                library.done.await(SET_UP_TIMEOUT_SECONDS, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** What went wrong since the previous call, in hooking a class or in a hook. */
    public @Nullable Throwable takeFailure() {
        Throwable latest = failure;
        failure = null;
        return latest != null ? latest : BpfjfrHooks.takeFailure();
    }

    /** Restores the classes. */
    @Override
    public void close() {
        instrumentation.removeTransformer(this);
        targets.values().forEach(target -> target.numbers.values().forEach(BpfjfrHooks::remove));
        List<Class<?>> hooked = new ArrayList<>();
        for (Class<?> type : jdk.loadedClasses()) {
            Target target = targetOf(type);
            if (target != null && target.listener == null) {
                hooked.add(type);
            }
        }
        retransform(hooked);
    }
}
