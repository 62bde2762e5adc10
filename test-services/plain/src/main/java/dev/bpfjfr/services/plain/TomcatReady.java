package dev.bpfjfr.services.plain;

import org.apache.catalina.Lifecycle;
import org.apache.catalina.LifecycleEvent;
import org.apache.catalina.LifecycleListener;
import org.apache.catalina.Server;

/** Announces the port that the system chose for a Tomcat, embedded or not. */
public final class TomcatReady implements LifecycleListener {
    @Override
    public void lifecycleEvent(LifecycleEvent event) {
        if (event.getType().equals(Lifecycle.AFTER_START_EVENT) && event.getLifecycle() instanceof Server server) {
            Ready.announce("port=" + server.findServices()[0].findConnectors()[0].getLocalPort());
        }
    }
}
