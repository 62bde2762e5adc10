package dev.bpfjfr.bench.workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.ThreadMXBean;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.net.InetAddress;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/**
 * An embedded Tomcat on loopback, with one servlet that does next to nothing. Usage: {@code TomcatServer
 * platform|virtual SECONDS}. It prints its port. Reports the requests that it served in those seconds, the exact
 * nanoseconds, and the bytes that its threads allocated meanwhile.
 */
public final class TomcatServer {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final LongAdder SERVED = new LongAdder();

    /** Tomcat's poller and workers, and the carriers, which are charged with what virtual threads allocate. */
    private static final String SERVER_THREADS = "http-nio-.*|ForkJoinPool-.*";

    private static final class Orders extends HttpServlet {
        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            byte[] body = ("{\"id\":" + request.getPathInfo().substring(1) + "}").getBytes(UTF_8);
            response.setContentType("application/json");
            response.setContentLength(body.length);
            response.getOutputStream().write(body);
            SERVED.increment();
        }
    }

    private TomcatServer() {}

    public static void main(String[] arguments) throws Exception {
        Logger.getLogger("").setLevel(Level.WARNING);
        System.out.println("port " + start(arguments[0].equals("virtual")));
        // The first call loads classes, which the measured one must not pay for.
        allocatedSince(allocatedByThread());
        Cue.measured(() -> {
            Map<Long, Long> allocated = allocatedByThread();
            long served = SERVED.sum();
            long start = System.nanoTime();
            TimeUnit.SECONDS.sleep(Integer.parseInt(arguments[1]));
            return (SERVED.sum() - served) + " " + (System.nanoTime() - start) + " " + allocatedSince(allocated);
        });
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
        set(connector, "acceptCount", HttpLoad.CONNECTIONS);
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

    private static Map<Long, Long> allocatedByThread() {
        return Stream.of(THREADS.getThreadInfo(THREADS.getAllThreadIds()))
                .filter(thread -> thread != null && thread.getThreadName().matches(SERVER_THREADS))
                .map(ThreadInfo::getThreadId)
                .collect(Collectors.toMap(id -> id, THREADS::getThreadAllocatedBytes));
    }

    private static long allocatedSince(Map<Long, Long> before) {
        return allocatedByThread().entrySet().stream()
                .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0L))
                .sum();
    }
}
