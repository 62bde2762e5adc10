package dev.bpfjfr.agent.jvm.libraries;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.jvm.hooks.Accessor;
import dev.bpfjfr.agent.jvm.hooks.Hooks;
import dev.bpfjfr.agent.jvm.requests.Request;
import dev.bpfjfr.agent.jvm.requests.RequestName;
import dev.bpfjfr.agent.jvm.requests.Requests;
import dev.bpfjfr.agent.jvm.requests.Tasks;
import org.jspecify.annotations.Nullable;

/** Tomcat 9 to 11. A request is known by its {@code org.apache.coyote.Request}. */
final class Tomcat implements Requests.Server {
    private static final int T_BYTES = 2;

    private final Accessor method;
    private final Accessor uri;
    private final Accessor response;
    private final Accessor header;
    private final Accessor status;
    private final Accessor type;
    private final Accessor chunk;
    private final Accessor buffer;
    private final Accessor start;
    private final Accessor end;

    Tomcat(Hooks hooks, Requests requests, Tasks tasks) {
        Hooks.InClass request = hooks.in("org.apache.coyote.Request");
        method = request.field("methodMB");
        uri = request.method("requestURI");
        response = request.method("getResponse");
        header = request.method("getHeader", String.class);
        status = hooks.in("org.apache.coyote.Response").numberMethod("getStatus");
        type = hooks.in("org.apache.tomcat.util.buf.MessageBytes").numberMethod("getType");
        chunk = hooks.in("org.apache.tomcat.util.buf.MessageBytes").method("getByteChunk");
        buffer = hooks.in("org.apache.tomcat.util.buf.ByteChunk").method("getBuffer");
        start = hooks.in("org.apache.tomcat.util.buf.AbstractChunk").numberMethod("getStart");
        end = hooks.in("org.apache.tomcat.util.buf.AbstractChunk").numberMethod("getEnd");

        runs(hooks.in("org.apache.tomcat.util.net.SocketProcessorBase"), requests)
                .onReturn("reset", (self, none) -> requests.arrived(self));
        // An HTTP/2 connection is read by an operation, which queues each of its streams anew.
        Hooks.InClass operation = hooks.in("org.apache.tomcat.util.net.SocketWrapperBase$OperationState");
        if (operation.members().contains("process")) {
            operation.onEntry("process", (self, none) -> requests.arrived(self));
            runs(hooks.in("org.apache.tomcat.util.net.NioEndpoint$NioSocketWrapper$NioOperationState"), requests);
        }
        runs(hooks.in("org.apache.coyote.http2.StreamRunnable"), requests)
                .onReturn("<init>", (self, none) -> requests.parsed(self));
        hooks.in("org.apache.catalina.connector.CoyoteAdapter")
                .onEntry("service", (self, key) -> name(requests.begin(requireNonNull(key), self), key))
                .onExit("service", (self, none) -> requests.leave(self))
                .onEntry("asyncDispatch", (self, key) -> requests.resume(requireNonNull(key), self))
                .onExit("asyncDispatch", (self, none) -> requests.leave(self));
        Hooks.InClass servletRequest = hooks.in("org.apache.catalina.connector.Request");
        Accessor coyoteRequest = servletRequest.field("coyoteRequest");
        servletRequest.onEntry("recycle", (self, none) -> requests.complete(coyoteRequest.get(self), this));

        // AsyncContext.start uses the server's pool, which in later versions is a copy of the JDK's.
        String pool = "org.apache.tomcat.util.threads.ThreadPoolExecutor";
        if (hooks.in(pool).members().contains("getTask")) {
            JdkExecutors.threadPool(hooks, pool, "executeInternal", tasks);
        }
    }

    private static Hooks.InClass runs(Hooks.InClass work, Requests requests) {
        return work.onEntry("run", (self, none) -> requests.dequeued(self))
                .onExit("run", (self, none) -> requests.leave(self));
    }

    private void name(@Nullable Request request, Object key) throws Throwable {
        if (request != null) {
            append(method.get(key), request.name);
            append(uri.get(key), request.name.beginPath());
        }
    }

    /** The {@code toString} of a {@code MessageBytes} would allocate. */
    private void append(@Nullable Object message, RequestName name) throws Throwable {
        Object bytes = type.getNumber(message) == T_BYTES ? chunk.get(message) : null;
        if (buffer.get(bytes) instanceof byte[] array) {
            int to = (int) end.getNumber(bytes);
            for (int i = (int) start.getNumber(bytes); i < to; i++) {
                name.append((char) (array[i] & 0xff));
            }
        } else {
            name.append(message == null ? null : message.toString());
        }
    }

    @Override
    public int status(Object key, Request request) throws Throwable {
        return (int) status.getNumber(response.get(key));
    }

    @Override
    public @Nullable Object traceparent(Object key, Request request) throws Throwable {
        return header.get(key, "traceparent");
    }
}
