package dev.bpfjfr.agent.jvm.methods;

import dev.bpfjfr.agent.jvm.threads.ThreadStateSources;
import dev.bpfjfr.agent.jvm.threads.TimedThreads;
import dev.bpfjfr.agent.options.MethodOptions;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.collector.counters.CounterNames;
import dev.bpfjfr.jfr.DirectType;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.perf.Counter;
import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.protocol.catalog.CounterFields;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts and stops every {@code method=}. It needs no privilege, and so runs in the traced JVM. */
public final class MethodFeature {

    private final JdkAccess jdk;
    private final Instrumentation instrumentation;
    private final boolean writingAotCache;
    private final EventRelay relay;
    private final Consumer<FeatureStatus> report;
    private final Map<Layout, DirectType<BpfjfrCallEvent>> types = new HashMap<>();
    private final CallHook hook;
    private final boolean mayCallNatively;

    /** {@link Bridge} must have defined {@link BpfjfrCalls}. */
    public MethodFeature(
            JdkAccess jdk,
            EventRelay relay,
            ThreadStateSources threadStates,
            Supplier<@Nullable TimedThreads> timedThreads,
            Consumer<FeatureStatus> report) {
        this.jdk = jdk;
        instrumentation = jdk.instrumentation();
        writingAotCache = jdk.isWritingAotCache();
        this.relay = relay;
        this.report = report;
        mayCallNatively = threadStates.mayCallNatively();
        hook = CallHook.install(threadStates, timedThreads);
        MethodTransformer.warmUp();
    }

    /** Instruments the methods until {@code owner} is closed. */
    public void start(Options options, Resources owner) {
        List<MethodTransformer.Target> targets = new ArrayList<>();
        for (MethodOptions method : options.methods()) {
            String name = "method=" + method;
            AtomicBoolean reported = new AtomicBoolean();
            Consumer<String> degrade = problem -> {
                if (!reported.getAndSet(true)) {
                    report.accept(new FeatureStatus(name, true, true, problem));
                }
            };
            try {
                TimedMethod prepared = prepare(method, options, degrade, owner);
                hook.warmUp(prepared);
                int number = hook.add(prepared);
                owner.own(() -> hook.remove(number));
                targets.add(new MethodTransformer.Target(method, number, degrade));
                report.accept(new FeatureStatus(name, true, true, null));
            } catch (BpfException e) {
                report.accept(FeatureStatus.failed(name, true, e.getMessage(), e.problem()));
            }
        }
        MethodTransformer transformer = new MethodTransformer(targets, writingAotCache);
        // Links the transformer's own code before the JVM calls it for every class.
        transformer.transform(null, "", null, null, new byte[0]);
        instrumentation.addTransformer(transformer, true);
        owner.own(() -> {
            instrumentation.removeTransformer(transformer);
            retransform(transformer);
        });
        retransform(transformer);
    }

    private TimedMethod prepare(MethodOptions method, Options options, Consumer<String> degrade, Resources owner)
            throws BpfException {
        if (MethodTransformer.isOffLimits(method.type().text())) {
            throw new BpfException(
                    "instrument " + method, "recording a call depends on that package", "Name a method that calls it.");
        } else if (!mayCallNatively && !method.counters().isEmpty()) {
            throw new BpfException(
                    "count for " + method,
                    "counters need JNA's native library",
                    "Let that be loaded, or drop counters=.");
        }
        CounterNames names = options.counters();
        Layout layout = names.addFieldsTo(KernelEvents.METHOD_CALL);
        List<Counter> counters = new ArrayList<>();
        List<Field> fields = new ArrayList<>();
        for (CounterSpec counter : method.counters()) {
            counters.add(new Counter(names.resolve(counter)));
            fields.add(CounterFields.of(counter.text()));
        }
        return new TimedMethod(
                method.threshold().toNanos(),
                types.computeIfAbsent(layout, same -> relay.declareDirect(same, BpfjfrCallEvent.class)),
                layout,
                counters.isEmpty() ? null : owner.own(new ThreadCounters(counters, degrade)),
                fields);
    }

    /** Each retransformation is a safepoint, so all classes go in one. If that fails, each is tried alone. */
    private void retransform(MethodTransformer transformer) {
        List<Class<?>> loaded = new ArrayList<>();
        for (Class<?> type : jdk.loadedClasses()) {
            if (instrumentation.isModifiableClass(type)
                    && transformer.wants(type.getName(), type.getClassLoader())
                    && !transformer.spares(type.getName(), type.getClassLoader())) {
                loaded.add(type);
            }
        }
        if (!loaded.isEmpty() && tryToRetransform(loaded) != null) {
            for (Class<?> type : loaded) {
                Throwable failure = tryToRetransform(List.of(type));
                if (failure != null) {
                    transformer.refused(type.getName(), failure);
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
