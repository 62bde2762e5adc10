package dev.bpfjfr.services.plain;

import org.eclipse.jetty.http2.server.HTTP2CServerConnectionFactory;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Jetty 9.4, 11 or 12. The arguments are the classes of the servlet and of its context, which moved in Jetty 12. */
public final class JettyServer {
    /** For {@code -Dh2c=true}. It is apart, since only Jetty 12 has these classes on its class path. */
    private static final class Http2 {
        static void addTo(ServerConnector connector) {
            connector.addConnectionFactory(new HTTP2CServerConnectionFactory(new HttpConfiguration()));
        }
    }

    private JettyServer() {}

    public static void main(String[] arguments) throws Exception {
        // The acceptor and the selector each keep one of the pool's threads.
        Server server = new Server(new QueuedThreadPool(Endpoints.THREADS + 2));
        ServerConnector connector = new ServerConnector(server, 1, 1);
        connector.setHost("127.0.0.1");
        if (Boolean.getBoolean("h2c")) {
            Http2.addTo(connector);
        }
        server.addConnector(connector);
        Handler context = Class.forName(arguments[1])
                .asSubclass(Handler.class)
                .getConstructor()
                .newInstance();
        context.getClass().getMethod("addServlet", String.class, String.class).invoke(context, arguments[0], "/*");
        server.setHandler(context);
        server.start();
        Ready.announce("port=" + connector.getLocalPort());
    }
}
