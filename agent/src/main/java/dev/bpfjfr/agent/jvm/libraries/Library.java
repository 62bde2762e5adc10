package dev.bpfjfr.agent.jvm.libraries;

import dev.bpfjfr.agent.jvm.hooks.Hooks;
import dev.bpfjfr.agent.jvm.requests.Requests;
import dev.bpfjfr.agent.jvm.requests.Tasks;
import java.util.ArrayList;
import java.util.List;

/**
 * A library that the agent can hook.
 *
 * @param firstUse a class that it loads early, and that gets no hook
 */
public record Library(String name, String firstUse, Definition definition) {
    /** Says where the hooks go. */
    public interface Definition {
        void addTo(Hooks hooks, Requests requests, Tasks tasks);
    }

    /** To add a server, list it here. Its own class is loaded only in a JVM that uses it. */
    public static List<Library> servers() {
        return List.of(
                new Library(
                        "Tomcat",
                        "org.apache.catalina.connector.Connector",
                        (hooks, requests, tasks) -> new Tomcat(hooks, requests, tasks)),
                new Library(
                        "Jetty",
                        "org.eclipse.jetty.server.Server",
                        (hooks, requests, tasks) -> new Jetty(hooks, requests, tasks)),
                new Library(
                        "the JDK's HttpServer",
                        "sun.net.httpserver.DefaultHttpServerProvider",
                        (hooks, requests, tasks) -> new JdkHttpServer(hooks, requests)));
    }

    /** Those that matter only once a server has been found. */
    public static List<Library> helpers() {
        List<Library> all = new ArrayList<>(List.of(
                new Library(
                        "the JDK's executors",
                        "java.util.concurrent.Executor",
                        (hooks, requests, tasks) -> JdkExecutors.hook(hooks, tasks)),
                new Library(
                        "Spring MVC",
                        "org.springframework.web.servlet.HandlerMapping",
                        (hooks, requests, tasks) -> SpringMvc.hook(hooks, requests))));
        for (String prefix : OpenTelemetry.PREFIXES) {
            all.add(new Library(
                    "OpenTelemetry",
                    prefix + "api.trace.Span",
                    (hooks, requests, tasks) -> new OpenTelemetry(hooks, prefix, requests)));
        }
        return all;
    }
}
