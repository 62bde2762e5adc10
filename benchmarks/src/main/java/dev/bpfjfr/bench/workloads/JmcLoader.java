package dev.bpfjfr.bench.workloads;

import java.io.File;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

/** Loads a recording as JMC does, and nothing more. */
public final class JmcLoader {
    private JmcLoader() {}

    public static void main(String[] file) throws Exception {
        System.out.println(JfrLoaderToolkit.loadEvents(new File(file[0])).hasItems());
    }
}
