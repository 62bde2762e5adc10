package dev.bpfjfr.agent.methods;

import dev.bpfjfr.agent.counters.CounterFields;
import dev.bpfjfr.agent.options.MethodOptions;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.agent.seam.FeatureStatus;
import dev.bpfjfr.agent.seam.ThreadSlots;
import dev.bpfjfr.jfr.DirectType;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.Unit;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.perf.Counter;
import dev.bpfjfr.linux.perf.CounterSpec;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Starts and stops every {@code method=}. It needs no privilege, and so runs in the JVM's half. */
public final class MethodFeature {
    private static final String TYPE = "kernel.MethodCall";
    private static final int FIRST_COUNTER_FIELD = 4;

    private final Instrumentation instrumentation;
    private final EventRelay relay;
    private final Consumer<FeatureStatus> report;
    private final Map<Layout, DirectType<BpfjfrCallEvent>> types = new HashMap<>();
    private final CallHook hook;

    /** {@link MethodBridge#define} must have run. */
    public MethodFeature(
            Instrumentation instrumentation, EventRelay relay, ThreadSlots slots, Consumer<FeatureStatus> report) {
        this.instrumentation = instrumentation;
        this.relay = relay;
        this.report = report;
        hook = CallHook.install(slots);
        Weaver.warmUp();
    }

    /** Instruments the methods until {@code owner} is closed. */
    public void start(Options options, Resources owner) {
        List<Weaver.Target> targets = new ArrayList<>();
        for (MethodOptions method : options.methods()) {
            String name = "method=" + method;
            AtomicBoolean told = new AtomicBoolean();
            Consumer<String> degrade = problem -> {
                if (!told.getAndSet(true)) {
                    report.accept(new FeatureStatus(name, true, true, problem));
                }
            };
            try {
                Watch prepared = watch(method, options, degrade, owner);
                hook.rehearse(prepared);
                int watch = hook.add(prepared);
                owner.own(() -> hook.remove(watch));
                targets.add(new Weaver.Target(method, watch, degrade));
                report.accept(new FeatureStatus(name, true, true, null));
            } catch (BpfException e) {
                report.accept(new FeatureStatus(name, true, false, e.getMessage()));
            }
        }
        Weaver weaver = new Weaver(targets);
        // Links the transformer's own code before the JVM calls it for every class.
        weaver.transform(null, "", null, null, new byte[0]);
        instrumentation.addTransformer(weaver, true);
        owner.own(() -> {
            instrumentation.removeTransformer(weaver);
            retransform(weaver);
        });
        retransform(weaver);
    }

    private Watch watch(MethodOptions method, Options options, Consumer<String> degrade, Resources owner)
            throws BpfException {
        if (Weaver.isOffLimits(method.type().text())) {
            throw new BpfException(
                    "instrument " + method, "recording a call depends on that package", "Name a method that calls it.");
        }
        Layout layout = layout(options.counters());
        List<Counter> counters = new ArrayList<>();
        List<String> fields = new ArrayList<>();
        for (CounterSpec counter : method.counters()) {
            counters.add(new Counter(options.resolve(counter)));
            fields.add(layout.fields()
                    .get(FIRST_COUNTER_FIELD + options.counters().indexOf(counter))
                    .name());
        }
        return new Watch(
                method.threshold().toNanos(),
                types.computeIfAbsent(layout, same -> relay.declareDirect(same, BpfjfrCallEvent.class)),
                layout,
                counters.isEmpty() ? null : owner.own(new ThreadCounters(counters, degrade)),
                fields);
    }

    private static Layout layout(List<CounterSpec> counters) throws BpfException {
        String unknown = ". Absent on a virtual thread, and while the kernel's side is not running";
        Layout.Builder layout = Layout.of(
                        TYPE, "Method Call", "Where the time of one call went", "Linux Kernel", "Threads")
                .text("method", "Method", "As method= spells it, with any pattern filled in")
                .number("onCpuTime", "On CPU", "Running" + unknown, Unit.NANOSECONDS)
                .number("runQueueTime", "Run Queue", "Runnable but not running" + unknown, Unit.NANOSECONDS)
                .number("blockedTime", "Blocked", "Asleep, for whatever reason" + unknown, Unit.NANOSECONDS);
        return CounterFields.build(layout, TYPE, counters);
    }

    /** Each retransformation is a safepoint, so the classes go together unless one of them spoils that. */
    private void retransform(Weaver weaver) {
        List<Class<?>> loaded = new ArrayList<>();
        for (Class<?> type : instrumentation.getAllLoadedClasses()) {
            if (instrumentation.isModifiableClass(type) && weaver.wants(type.getName(), type.getClassLoader())) {
                loaded.add(type);
            }
        }
        if (!loaded.isEmpty() && tryToRetransform(loaded) != null) {
            for (Class<?> type : loaded) {
                Throwable failure = tryToRetransform(List.of(type));
                if (failure != null) {
                    weaver.refused(type.getName(), failure);
                }
            }
        }
    }

    private @Nullable Throwable tryToRetransform(List<Class<?>> classes) {
        try {
            instrumentation.retransformClasses(classes.toArray(new Class<?>[0]));
            return null;
        } catch (UnmodifiableClassException | RuntimeException | LinkageError | InternalError e) {
            return e;
        }
    }
}
