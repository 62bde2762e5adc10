package dev.bpfjfr.linux;

import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;

/** Holds resources for each online CPU, and reopens them when a CPU comes online. */
public final class PerCpu implements Resource {
    public interface Opener {
        void open(int cpu, Resources owner) throws BpfException;
    }

    private final IntPredicate wanted;
    private final Opener opener;
    private final Map<Integer, Resources> byCpu = new HashMap<>();

    private PerCpu(IntPredicate wanted, Opener opener) {
        this.wanted = wanted;
        this.opener = opener;
    }

    public static void open(IntPredicate wanted, Opener opener, Resources owner) throws BpfException {
        PerCpu all = owner.own(new PerCpu(wanted, opener));
        for (int cpu : Cpus.online()) {
            all.reopenOn(cpu);
        }
    }

    @Override
    public boolean reopenOn(int cpu) throws BpfException {
        if (!wanted.test(cpu)) {
            return false;
        }
        Resources held = byCpu.computeIfAbsent(cpu, first -> new Resources());
        held.close();
        opener.open(cpu, held);
        return true;
    }

    @Override
    public void close() {
        byCpu.values().forEach(Resources::close);
    }
}
