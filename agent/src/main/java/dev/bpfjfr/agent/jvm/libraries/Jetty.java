package dev.bpfjfr.agent.jvm.libraries;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.jvm.hooks.Accessor;
import dev.bpfjfr.agent.jvm.hooks.Hooks;
import dev.bpfjfr.agent.jvm.requests.Request;
import dev.bpfjfr.agent.jvm.requests.Requests;
import dev.bpfjfr.agent.jvm.requests.Tasks;
import org.jspecify.annotations.Nullable;

/** Jetty 9.4 to 12. A request is known by its {@code HttpChannel}. */
final class Jetty implements Requests.Server {
    private static final String CHANNEL_12 = "org.eclipse.jetty.server.internal.HttpChannelState";

    private final Accessor requestOf;
    private final Accessor responseOf;
    private final Accessor method;
    private final Accessor uri;
    private final Accessor path;
    private final Accessor headers;
    private final Accessor header;
    private final Accessor status;

    Jetty(Hooks hooks, Requests requests, Tasks tasks) {
        boolean is12 = !hooks.in(CHANNEL_12).members().isEmpty();
        Hooks.InClass channel = hooks.in(is12 ? CHANNEL_12 : "org.eclipse.jetty.server.HttpChannel");
        requestOf = channel.field("_request");
        responseOf = channel.field("_response");
        Hooks.InClass request = hooks.in("org.eclipse.jetty.server.Request");
        method = request.method("getMethod");
        uri = request.method("getHttpURI");
        headers = request.method(is12 ? "getHeaders" : "getHttpFields");
        path = hooks.in("org.eclipse.jetty.http.HttpURI").method("getPath");
        header = hooks.in("org.eclipse.jetty.http.HttpFields").method("get", String.class);
        status = hooks.in("org.eclipse.jetty.server.Response").numberMethod("getStatus");

        if (is12) {
            Hooks.InClass invoker = hooks.in(CHANNEL_12 + "$HandlerInvoker");
            Accessor channelOf = invoker.field("this$0");
            invoker.onEntry("run", (self, none) -> begin(requests, requireNonNull(channelOf.get(self)), self))
                    .onExit("run", (self, none) -> requests.leave(self));
            if (channel.members().contains("completeStream")) {
                channel.onEntry("completeStream", (self, none) -> requests.complete(self, this));
            } else {
                invoker.onEntry("completeStream", (self, none) -> requests.complete(channelOf.get(self), this));
            }
        } else {
            channel.onEntry("handle()", (self, none) -> {
                        if (!requests.resume(self, self)) {
                            begin(requests, self, self);
                        }
                    })
                    .onExit("handle()", (self, none) -> requests.leave(self))
                    .onEntry("onCompleted", (self, none) -> requests.complete(self, this));
        }
        channel.onEntry("onRequest", (self, none) -> requests.parsed(self));
        hookQueues(hooks, requests, tasks);
    }

    private static void hookQueues(Hooks hooks, Requests requests, Tasks tasks) {
        Hooks.InClass endPoint = hooks.in("org.eclipse.jetty.io.SelectableChannelEndPoint");
        Accessor fillInterest =
                hooks.in("org.eclipse.jetty.io.AbstractEndPoint").field("_fillInterest");
        (endPoint.members().isEmpty() ? hooks.in("org.eclipse.jetty.io.ChannelEndPoint") : endPoint)
                .onEntry("onSelected", (self, none) -> requests.arrived(fillInterest.get(self)));
        hooks.in("org.eclipse.jetty.io.FillInterest")
                .onEntry("fillable", (self, none) -> requests.dequeued(self))
                .onExit("fillable", (self, none) -> requests.leave(self));
        hooks.in("org.eclipse.jetty.util.thread.QueuedThreadPool")
                .beforeCall("execute", "offer", (self, job) -> tasks.submitted(job))
                .onEntry("runJob", (self, job) -> tasks.starting(job))
                .onExit("runJob", (self, none) -> tasks.idle());
    }

    private void begin(Requests requests, Object channel, Object token) throws Throwable {
        Object own = requestOf.get(channel);
        Object verb = method.get(own);
        // A channel is also handled after its request has been recycled.
        Request request = verb == null ? null : requests.begin(channel, token);
        if (request != null) {
            requests.backdate(request, channel);
            request.name.append(verb).beginPath().append(path.get(uri.get(own)));
        }
    }

    @Override
    public int status(Object key, Request request) throws Throwable {
        return (int) status.getNumber(responseOf.get(key));
    }

    @Override
    public @Nullable Object traceparent(Object key, Request request) throws Throwable {
        return header.get(headers.get(requestOf.get(key)), "traceparent");
    }
}
