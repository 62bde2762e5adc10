package dev.bpfjfr.agent.objects;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Feature;
import dev.bpfjfr.agent.collector.Source;
import dev.bpfjfr.agent.ctypes.Globals;
import dev.bpfjfr.agent.options.MapOptions;
import dev.bpfjfr.agent.options.ObjectOptions;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.PidNamespace;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfFormatException;
import dev.bpfjfr.linux.libbpf.BpfMap;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.libbpf.ObjectFile;
import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.linux.probe.Providers;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs one {@code load=}. An object runs whole or not at all: if anything fails, what was attached is detached. */
public final class UserObject implements Feature.Starter {
    private final ObjectOptions wanted;
    private final Options options;

    private UserObject(ObjectOptions wanted, Options options) {
        this.wanted = wanted;
        this.options = options;
    }

    public static Feature feature(ObjectOptions wanted, Options options) {
        return new Feature("load=" + wanted.path(), true, new UserObject(wanted, options));
    }

    @Override
    public Source start(Context context) throws BpfException {
        String name = String.valueOf(wanted.path().getFileName());
        BpfObject object = context.resources().own(new BpfObject(name, ObjectFile.read(wanted.path())));
        try {
            return start(object, context);
        } catch (BtfFormatException e) {
            throw new BpfException("read the BTF of " + name, String.valueOf(e.getMessage()), "Build it again.");
        }
    }

    private Source start(BpfObject object, Context context) throws BpfException {
        // All that can be checked without the kernel comes first.
        Map<BpfProgram, Probe> probes = probes(object);
        CounterArrays counters = new CounterArrays(object, wanted, options);
        Map<BpfMap, RecordFormat> formats = formats(object);
        setVariables(object, context);

        object.load();
        counters.fill(context.resources());
        List<Source> buffers = new ArrayList<>();
        for (Map.Entry<BpfMap, RecordFormat> buffer : formats.entrySet()) {
            RecordForwarder forwarder = new RecordForwarder(buffer.getValue(), context);
            buffers.add(
                    buffer.getKey().type() == BpfMap.RINGBUF
                            ? new RingSource(buffer.getKey(), forwarder, context)
                            : new PerfSource(buffer.getKey(), forwarder, context));
        }
        attach(probes, context.resources());
        return Source.of(buffers);
    }

    private static Map<BpfProgram, Probe> probes(BpfObject object) throws BpfException {
        Map<BpfProgram, Probe> probes = new LinkedHashMap<>();
        for (BpfProgram program : object.programs()) {
            if (program.isWanted()) {
                probes.put(program, Providers.ofSection(program));
            }
        }
        if (probes.isEmpty()) {
            throw new BpfException(
                    "run " + object.name(),
                    "it has no program to attach",
                    "Give a function a section such as SEC(\"tp/GROUP/NAME\").");
        }
        return probes;
    }

    private Map<BpfMap, RecordFormat> formats(BpfObject object) throws BpfException {
        Map<BpfMap, RecordFormat> formats = new LinkedHashMap<>();
        Btf btf = object.btf();
        for (BpfMap map : object.maps()) {
            MapOptions mapOptions = wanted.map(map.name());
            if (map.type() == BpfMap.RINGBUF
                    || (map.type() == BpfMap.PERF_EVENT_ARRAY
                            && mapOptions.counters().isEmpty())) {
                formats.put(map, RecordFormat.of(wanted, map, btf));
            } else if (mapOptions.describesRecords()) {
                throw new BpfException(
                        "read records from map '" + map.name() + "' of " + object.name(),
                        "it is neither a ring buffer nor a perf buffer",
                        "Remove its type=, start=, end=, duration= and thread=.");
            }
        }
        return formats;
    }

    private void setVariables(BpfObject object, Context context) throws BpfException {
        Globals globals = new Globals(object);
        for (Map.Entry<String, String> variable : wanted.variables().entrySet()) {
            String value = variable.getValue();
            if (value.contains("%p")) {
                int pid = PidNamespace.isInitial()
                        ? (int) ProcessHandle.current().pid()
                        : context.threads().jvmHostPid();
                value = value.replace("%p", Integer.toString(pid));
            }
            globals.set(variable.getKey(), value);
        }
    }

    /** Tries them all, so that one run tells the user of every probe that needs attention. */
    private static void attach(Map<BpfProgram, Probe> probes, Resources owner) throws BpfException {
        List<BpfException> failures = new ArrayList<>();
        for (Map.Entry<BpfProgram, Probe> probe : probes.entrySet()) {
            try {
                probe.getValue().attach(probe.getKey(), owner);
            } catch (BpfException e) {
                failures.add(e);
            }
        }
        if (!failures.isEmpty()) {
            throw BpfException.of(failures);
        }
    }
}
