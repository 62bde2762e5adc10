package dev.bpfjfr.agent.jvm.libraries;

import dev.bpfjfr.agent.jvm.hooks.Accessor;
import dev.bpfjfr.agent.jvm.hooks.Hooks;
import dev.bpfjfr.agent.jvm.requests.Request;
import dev.bpfjfr.agent.jvm.requests.Requests;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a request's trace id from the current span, which may begin just before the request or inside it. */
final class OpenTelemetry {
    /** What the package names of the SDK begin with, and those of the Java agent's copy. */
    static final List<String> PREFIXES =
            List.of("io.opentelemetry.", "io.opentelemetry.javaagent.shaded.io.opentelemetry.");

    private final Accessor current;
    private final Accessor spanContext;
    private final Accessor isValid;
    private final Accessor traceId;
    private final ClassValue<Storage> storages;

    /** The one instance of a class loader's {@code ThreadLocalContextStorage}. */
    private final class Storage implements Requests.Tracer {
        private final Object instance;
        private final MethodHandle spanOf;

        Storage(Class<?> type, String prefix) throws ReflectiveOperationException {
            ClassLoader loader = type.getClassLoader();
            instance = type.getEnumConstants()[0];
            spanOf = MethodHandles.publicLookup()
                    .unreflect(Class.forName(prefix + "api.trace.Span", false, loader)
                            .getMethod("fromContext", Class.forName(prefix + "context.Context", false, loader)))
                    .asType(MethodType.genericMethodType(1));
        }

        @Override
        public @Nullable String currentTraceId() throws Throwable {
            return traceIdOf(current.get(instance));
        }

        @Nullable
        String traceIdOf(@Nullable Object context) throws Throwable {
            Object ids = context == null ? null : spanContext.get((Object) spanOf.invokeExact(context));
            return isValid.getNumber(ids) == 0 ? null : (String) traceId.get(ids);
        }
    }

    OpenTelemetry(Hooks hooks, String prefix, Requests requests) {
        Hooks.InClass storage = hooks.in(prefix + "context.ThreadLocalContextStorage");
        current = storage.method("current");
        spanContext = hooks.in(prefix + "api.trace.Span").method("getSpanContext");
        isValid = hooks.in(prefix + "api.trace.SpanContext").numberMethod("isValid");
        traceId = hooks.in(prefix + "api.trace.SpanContext").method("getTraceId");
        storages = new ClassValue<>() {
            @Override
            protected Storage computeValue(Class<?> type) {
                try {
                    return new Storage(type, prefix);
                } catch (ReflectiveOperationException e) {
                    throw new IllegalStateException(e);
                }
            }
        };
        storage.onEntry("attach", (self, context) -> {
            Storage own = storages.get(self.getClass());
            requests.setTracer(own);
            Request request = requests.current();
            if (request != null && request.traceId == null) {
                request.traceId = own.traceIdOf(context);
            }
        });
    }
}
