package dev.bpfjfr.collector.core;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.time.KernelClock;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Notices CPUs that come online. Nothing announces that inside a container, so it polls. */
final class Hotplug {
    interface Listener {
        /**
         * @param unwatchedSince the last time that the CPU was known to be as before, on the {@link KernelClock}
         * @return false to be told again, as the CPU is not ready
         */
        boolean cameOnline(int cpu, long unwatchedSince);
    }

    private static final long MIN_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long LAZY_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long PERIOD_PER_CPU_NANOS = TimeUnit.MILLISECONDS.toNanos(4);

    private final Listener listener;
    private Map<Integer, Long> incarnations = read();
    private long lastLook = KernelClock.now();
    private long lastKnown = lastLook;

    Hotplug(Listener listener) {
        this.listener = listener;
    }

    /** @param urgent false while no feature has a stream of records to lose */
    void lookIfDue(boolean urgent) {
        long period = urgent ? MIN_PERIOD_NANOS : LAZY_PERIOD_NANOS;
        if (KernelClock.now() - lastLook > Math.max(period, incarnations.size() * PERIOD_PER_CPU_NANOS)) {
            look();
        }
    }

    void look() {

        lastLook = KernelClock.now();
        Map<Integer, Long> present = read();
        if (!present.isEmpty()) {
            present.entrySet()
                    .removeIf(cpu -> !cpu.getValue().equals(incarnations.get(cpu.getKey()))
                            && !listener.cameOnline(cpu.getKey(), lastKnown));
            incarnations = present;
            lastKnown = lastLook;
        }
    }

    /** Empty if sysfs cannot be read now, for want of a descriptor or because the application forbids it. */
    private static Map<Integer, Long> read() {
        Map<Integer, Long> online = new HashMap<>();
        try {
            Cpus.online().forEach(cpu -> online.put(cpu, Cpus.hotplugGeneration(cpu)));
            return online;
        } catch (BpfException | SecurityException e) {
            return Map.of();
        }
    }
}
