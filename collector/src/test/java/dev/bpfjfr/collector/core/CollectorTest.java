package dev.bpfjfr.collector.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.protocol.messages.Emitter;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CollectorTest {
    private final Map<String, FeatureStatus> statuses = new HashMap<>();
    private final List<String> released = new ArrayList<>();
    private Collector collector;
    private int healthyDrains;

    private Feature feature(String name, Feature.Starter starter) {
        return new Feature(name, true, context -> {
            context.resources().own(() -> released.add(name));
            return starter.start(context);
        });
    }

    private Feature claiming(String name, int probes) {
        return feature(name, context -> {
            context.claimProbes(probes);
            return Source.NONE;
        });
    }

    /** Returns what had been released while a healthy feature was still being drained. */
    private List<String> run(Feature... features) throws BpfException {
        List<String> releasedEarly = new ArrayList<>();
        Feature healthy = feature("healthy", context -> flushing -> {
            if (++healthyDrains == 10) {
                releasedEarly.addAll(released);
                collector.stop();
            }
            return true;
        });
        Emitter emitter = (Emitter) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Emitter.class}, (self, method, arguments) -> {
                    if (arguments != null && arguments[0] instanceof FeatureStatus status) {
                        statuses.put(status.name(), status);
                    }
                    return null;
                });
        collector = new Collector(
                Stream.concat(Stream.of(features), Stream.of(healthy)).toList(), Tracee.self(), emitter);
        collector.run();
        assertThat(statuses.get("healthy").active()).isTrue();
        return releasedEarly;
    }

    @Test
    void aFeatureThatThrowsIsReleasedAndReportedAndTheOthersGoOn() throws BpfException {
        List<String> failed = run(
                feature("starting", context -> {
                    throw new IllegalStateException("at the start");
                }),
                feature("draining", context -> flushing -> {
                    throw new AssertionError("in a drain");
                }));

        assertThat(failed)
                .containsExactly("starting", "draining")
                .noneMatch(name -> statuses.get(name).active());
        assertThat(statuses.get("draining").reason()).contains("Cannot run draining", "in a drain");
    }

    @Test
    void probesPastTheLimitAreRefusedAndAFailedFeatureGivesItsBack() throws BpfException {
        List<String> failed = run(
                feature("failing", context -> {
                    context.claimProbes(500);
                    throw new BpfException("attach", "it was refused", "");
                }),
                claiming("most", 499),
                claiming("too many", 2),
                claiming("last", 1));

        assertThat(failed).containsExactly("failing", "too many");
        assertThat(statuses.get("too many").reason()).contains("501 probes, and the limit is 500");
    }
}
