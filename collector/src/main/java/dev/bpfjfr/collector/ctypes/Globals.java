package dev.bpfjfr.collector.ctypes;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfType;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.libbpf.ObjectMap;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The global variables of an object that is open but not yet loaded. */
public final class Globals {
    private record Global(int type, ByteBuffer section, int offset) {}

    private final BpfObject object;
    private final @Nullable Btf btf;
    private final Map<String, Global> byName = new LinkedHashMap<>();

    public Globals(BpfObject object) {
        this.object = object;
        this.btf = object.btf();
        if (btf != null) {
            index(btf);
        }
    }

    private void index(Btf types) {
        for (BtfType.Section section : types.all(BtfType.Section.class).toList()) {
            ObjectMap map =
                    section.name().matches("\\.(rodata|data|bss)(\\..*)?") ? object.section(section.name()) : null;
            for (BtfType.Placement place : section.variables()) {
                // A name with a dot is a function's static variable, such as a format string.
                if (map != null
                        && types.type(place.variable()) instanceof BtfType.Variable variable
                        && !variable.name().contains(".")) {
                    byName.put(variable.name(), new Global(variable.type(), map.initialValue(), place.offset()));
                }
            }
        }
    }

    /** How many elements an array of one of the agent's own objects has. */
    public int length(String name) {
        return ((BtfType.Array) requireNonNull(btf)
                        .resolve(requireNonNull(byName.get(name), name).type()))
                .length();
    }

    public Globals set(String name, long value) throws BpfException {
        return set(name, Long.toString(value));
    }

    /** For a table of one of the agent's own objects. */
    public Globals set(String name, byte[] value) {
        Global global = requireNonNull(byName.get(name), name);
        global.section().put(global.offset(), value);
        return this;
    }

    public Globals set(String name, String value) throws BpfException {
        Global global = byName.get(name);
        String action = "set variable '" + name + "'";
        if (btf == null) {
            throw new BpfException(action, object.name() + " has no BTF", "Compile it with -g.");
        } else if (global == null) {
            throw new BpfException(
                    action,
                    object.name() + " has no global of that name",
                    Spelling.choose(name, byName.keySet(), "Declare it as 'const volatile'."));
        }
        try {
            global.section().put(global.offset(), Literals.encode(value, new BtfShapes(btf).shape(global.type())));
            return this;
        } catch (IllegalArgumentException e) {
            throw new BpfException(
                    action + " of " + object.name(),
                    "'" + value + "' does not fit its type",
                    "It takes " + e.getMessage() + ".");
        }
    }
}
