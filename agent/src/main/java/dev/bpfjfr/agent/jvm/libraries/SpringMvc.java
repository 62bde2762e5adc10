package dev.bpfjfr.agent.jvm.libraries;

import dev.bpfjfr.agent.jvm.hooks.Accessor;
import dev.bpfjfr.agent.jvm.hooks.Hooks;
import dev.bpfjfr.agent.jvm.requests.Request;
import dev.bpfjfr.agent.jvm.requests.Requests;

/** Names a request by the route that Spring MVC has matched. */
final class SpringMvc {
    private static final String DISPATCHER = "org.springframework.web.servlet.DispatcherServlet";
    private static final String ROUTE = "org.springframework.web.servlet.HandlerMapping.bestMatchingPattern";

    private SpringMvc() {}

    static void hook(Hooks hooks, Requests requests) {
        String api =
                hooks.in("jakarta.servlet.ServletRequest").members().isEmpty() ? "javax.servlet." : "jakarta.servlet.";
        Hooks.InClass servlet = hooks.in(api + "ServletRequest");
        // The request's own getContextPath would allocate.
        Accessor context = servlet.method("getServletContext");
        Accessor contextPath = hooks.in(api + "ServletContext").method("getContextPath");
        Accessor attribute = servlet.method("getAttribute", String.class);
        Accessor dispatcherType = servlet.method("getDispatcherType");
        hooks.in(DISPATCHER).onReturn("getHandler", (self, own) -> {
            Request request = requests.current();
            // A forward or an error page has a route too.
            if (request != null
                    && dispatcherType.get(own) instanceof Enum<?> type
                    && type.name().equals("REQUEST")
                    && attribute.get(own, ROUTE) instanceof String route) {
                request.name.setRoute(contextPath.get(context.get(own)) instanceof String path ? path : "", route);
            }
        });
    }
}
