package dev.bpfjfr.agent.jvm.libraries;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.jvm.hooks.Accessor;
import dev.bpfjfr.agent.jvm.hooks.Hooks;
import dev.bpfjfr.agent.jvm.requests.Request;
import dev.bpfjfr.agent.jvm.requests.Requests;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** The JDK's {@code com.sun.net.httpserver}. A request is known by its {@code HttpConnection}. */
final class JdkHttpServer implements Requests.Server {
    private static final String PACKAGE = "sun.net.httpserver.";

    private final Accessor status;
    private final Accessor headers;
    private final Accessor header;

    JdkHttpServer(Hooks hooks, Requests requests) {
        Hooks.InClass exchange = hooks.in(PACKAGE + "ExchangeImpl");
        Accessor connection = exchange.field("connection");
        Accessor method = exchange.field("method");
        Accessor uri = exchange.field("uri");
        Accessor exchangeOf = hooks.in(PACKAGE + "Event").field("exchange");
        status = exchange.numberField("rcode");
        headers = exchange.field("reqHdrs");
        header = hooks.in("com.sun.net.httpserver.Headers").method("getFirst", String.class);

        hooks.in(PACKAGE + "ServerImpl$Exchange")
                .onReturn("<init>", (self, none) -> requests.arrived(self))
                .onEntry("run", (self, none) -> requests.dequeued(self))
                .onExit("run", (self, none) -> requests.leave(self));
        exchange.onReturn("<init>", (self, none) -> {
            Request request = requests.begin(requireNonNull(connection.get(self)), null);
            if (request != null) {
                request.attachment = self;
                request.name
                        .append(method.get(self))
                        .beginPath()
                        .append(((URI) requireNonNull(uri.get(self))).getRawPath());
            }
        });
        hooks.in(PACKAGE + "ServerImpl")
                .onEntry("addEvent", (self, event) -> requests.complete(connection.get(exchangeOf.get(event)), this));
        hooks.in(PACKAGE + "HttpConnection").onEntry("close", (self, none) -> requests.complete(self, this));
    }

    @Override
    public int status(Object key, Request request) throws Throwable {
        return (int) status.getNumber(request.attachment);
    }

    @Override
    public @Nullable Object traceparent(Object key, Request request) throws Throwable {
        return header.get(headers.get(request.attachment), "traceparent");
    }
}
