package dev.bpfjfr.services.plain;

import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.http2.Http2Protocol;

/** Embedded Tomcat 9 or 11. The argument is the servlet's class. {@code -Dh2c=true} adds HTTP/2. */
public final class TomcatServer {
    private TomcatServer() {}

    public static void main(String[] arguments) throws LifecycleException {
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        Connector connector = tomcat.getConnector();
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("maxThreads", Integer.toString(Endpoints.THREADS));
        if (Boolean.getBoolean("h2c")) {
            connector.addUpgradeProtocol(new Http2Protocol());
        }
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "endpoints", arguments[0]).setAsyncSupported(true);
        context.addServletMappingDecoded("/*", "endpoints");
        tomcat.getServer().addLifecycleListener(new TomcatReady());
        tomcat.start();
    }
}
