package dev.bpfjfr.it.servers;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Jdk;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The servers of {@code test-services/plain}, each with the JDK that it is tested on. */
public enum PlainServer {
    TOMCAT_9(Jdk.V17, embedded("tomcat9", "TomcatServer", ours("JavaxServlet"))),
    TOMCAT_10_STANDALONE(Jdk.V17, standaloneTomcat()),
    TOMCAT_11(Jdk.V25, embedded("tomcat11", "TomcatServer", ours("JakartaServlet"))),
    JETTY_9(Jdk.V17, jetty("jetty9", "JavaxServlet", "org.eclipse.jetty.servlet")),
    JETTY_11(Jdk.V17, jetty("jetty11", "JakartaServlet", "org.eclipse.jetty.servlet")),
    JETTY_12(Jdk.V25, jetty("jetty12", "JakartaServlet", "org.eclipse.jetty.ee10.servlet")),
    JDK_17(Jdk.V17, List.of("-cp", jar(), ours("JdkServer"))),
    JDK_25(Jdk.V25, List.of("-cp", jar(), ours("JdkServer")));

    private final Jdk jdk;
    private final List<String> program;

    PlainServer(Jdk jdk, List<String> program) {
        this.jdk = jdk;
        this.program = program;
    }

    public Jdk jdk() {
        return jdk;
    }

    /** The arguments of {@code java}. */
    public List<String> program() {
        return program;
    }

    private static String ours(String name) {
        return "dev.bpfjfr.services.plain." + name;
    }

    private static String jar() {
        return Built.PLAIN_SERVERS.resolve("plain-servers.jar").toString();
    }

    private static List<String> jetty(String folder, String servlet, String contextPackage) {
        return embedded(folder, "JettyServer", ours(servlet), contextPackage + ".ServletContextHandler");
    }

    private static List<String> embedded(String folder, String main, String... arguments) {
        Path lib = Built.PLAIN_SERVERS.resolve("lib");
        String classPath = jar() + ":" + lib.resolve(folder) + "/*:" + lib.resolve("opentelemetry") + "/*";
        return Stream.concat(Stream.of("-cp", classPath, ours(main)), Stream.of(arguments))
                .toList();
    }

    /** As {@code catalina.sh run} starts it: the server's classes are not on the class path. */
    private static List<String> standaloneTomcat() {
        Path home = Built.PLAIN_SERVERS.resolve("tomcat");
        return List.of(
                "-Dcatalina.home=" + home,
                "-cp",
                home.resolve("bin/bootstrap.jar") + ":" + home.resolve("bin/tomcat-juli.jar"),
                "org.apache.catalina.startup.Bootstrap",
                "start");
    }
}
