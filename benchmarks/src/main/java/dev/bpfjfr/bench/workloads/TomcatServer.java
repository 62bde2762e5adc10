package dev.bpfjfr.bench.workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** An embedded Tomcat on loopback, with one servlet that does next to nothing. Usage: {@code TomcatServer platform|virtual}. */
public final class TomcatServer {
    private static final class Orders extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            byte[] body = ("{\"id\":" + request.getPathInfo().substring(1) + "}").getBytes(UTF_8);
            response.setContentType("application/json");
            response.setContentLength(body.length);
            response.getOutputStream().write(body);
        }
    }

    private TomcatServer() {}

    public static void main(String[] arguments) throws Exception {
        Logger.getLogger("").setLevel(Level.WARNING);
        System.out.println("port=" + start(arguments[0].equals("virtual")));
    }

    /** Returns the port. */
    private static int start(boolean virtualThreads) throws LifecycleException {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat");
        tomcat.setPort(0);
        Connector connector = tomcat.getConnector();
        set(connector, "address", InetAddress.getLoopbackAddress().getHostAddress());
        set(connector, "useVirtualThreads", virtualThreads);
        // The client opens all its connections at once, and never opens another.
        set(connector, "acceptCount", PacedHttpLoad.CONNECTIONS);
        set(connector, "maxKeepAliveRequests", -1);
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "orders", new Orders()).addMapping("/orders/*");
        tomcat.start();
        return connector.getLocalPort();
    }

    private static void set(Connector connector, String property, Object value) {
        if (!connector.setProperty(property, value.toString())) {
            throw new IllegalArgumentException("Tomcat has no property " + property);
        }
    }
}
