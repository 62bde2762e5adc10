package dev.bpfjfr.services.plain;

import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Jetty 9.4, 11 or 12. The arguments are the classes of the servlet and of its context, which moved in Jetty 12. */
public final class JettyServer {
    private JettyServer() {}

    public static void main(String[] arguments) throws Exception {
        // The acceptor and the selector each keep one of the pool's threads.
        Server server = new Server(new QueuedThreadPool(Endpoints.THREADS + 2));
        ServerConnector connector = new ServerConnector(server, 1, 1);
        connector.setHost("127.0.0.1");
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
