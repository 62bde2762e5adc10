package dev.bpfjfr.agent;

import dev.bpfjfr.agent.collector.Collector;
import dev.bpfjfr.agent.collector.Feature;
import dev.bpfjfr.agent.emitter.JfrEmitter;
import dev.bpfjfr.agent.emitter.JvmHalf;
import dev.bpfjfr.agent.seam.StreamControl;
import dev.bpfjfr.agent.seam.StreamEmitter;
import dev.bpfjfr.linux.BpfException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.List;

/** Joins the two halves inside one JVM and starts their threads. */
final class Seams {
    /** With the value {@code stream}, everything crosses the seam as bytes, as it would between two processes. */
    private static final String PROPERTY = "bpfjfr.seam";

    private interface Pump {
        void run() throws IOException;
    }

    private Seams() {}

    static void join(List<Feature> features, JfrEmitter emitter, JvmHalf jvm) throws BpfException, IOException {
        if (!"stream".equals(System.getProperty(PROPERTY))) {
            Collector collector = new Collector(features, emitter);
            emitter.connect(collector);
            jvm.newThread(collector::run, "bpfjfr-poller").start();
            return;
        }
        Pipe records = Pipe.open();
        Pipe requests = Pipe.open();
        Collector collector = new Collector(features, new StreamEmitter(Channels.newOutputStream(records.sink())));
        emitter.connect(new StreamControl(Channels.newOutputStream(requests.sink())));
        start(jvm, "bpfjfr-poller", collector::run);
        start(
                jvm,
                "bpfjfr-requests",
                () -> StreamControl.replay(Channels.newInputStream(requests.source()), collector));
        start(jvm, "bpfjfr-emitter", () -> StreamEmitter.replay(Channels.newInputStream(records.source()), emitter));
    }

    private static void start(JvmHalf jvm, String name, Pump pump) {
        Runnable task = () -> {
            try {
                pump.run();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        jvm.newThread(task, name).start();
    }
}
