package dev.bpfjfr.collector.ctypes;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfType;
import dev.bpfjfr.linux.libbpf.BpfObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The structs and enums of one of the agent's own BPF objects. No offset or enum value is written down in Java, so the
 * two languages cannot disagree. A name that is missing is a bug, and throws {@link IllegalArgumentException}.
 */
public final class CTypes {
    private final Btf btf;

    public CTypes(Btf btf) {
        this.btf = btf;
    }

    public static CTypes of(BpfObject object) {
        return new CTypes(requireNonNull(object.btf(), "the build compiles with -g"));
    }

    /** A whole struct, at offset 0. */
    public CMember struct(String name) {
        return new CMember(btf, name, idOf(name, BtfType.Struct.class), 0);
    }

    public CEnum enumeration(String name) {
        return new CEnum((BtfType.Enumeration) btf.type(idOf(name, BtfType.Enumeration.class)));
    }

    /** The offset of each "struct.member", the size of each struct, and the value of each constant, for another process. */
    public Map<String, Integer> export(List<String> structs, List<String> enums) {
        Map<String, Integer> values = new HashMap<>();
        for (String name : structs) {
            CMember struct = struct(name);
            values.put(name, struct.size());
            struct.memberNames()
                    .forEach(member -> values.put(
                            name + "." + member, struct.member(member).offset()));
        }
        for (String name : enums) {
            ((BtfType.Enumeration) btf.type(idOf(name, BtfType.Enumeration.class)))
                    .constants()
                    .forEach(constant -> values.put(constant.name(), (int) constant.value()));
        }
        return values;
    }

    /** A global variable, at its offset in its section. */
    public CMember global(String section, String name) {
        int id = idOf(name, BtfType.Variable.class);
        for (BtfType.Placement place : ((BtfType.Section) btf.type(idOf(section, BtfType.Section.class))).variables()) {
            if (place.variable() == id) {
                return new CMember(btf, name, ((BtfType.Variable) btf.type(id)).type(), place.offset());
            }
        }
        throw new IllegalArgumentException(section + " does not hold " + name);
    }

    private int idOf(String name, Class<? extends BtfType> kind) {
        for (int id : btf.find(name).toArray()) {
            if (kind.isInstance(btf.type(id))) {
                return id;
            }
        }
        throw new IllegalArgumentException("The object's BTF has no '" + name + "'. It may need EXPORT_TYPE");
    }
}
