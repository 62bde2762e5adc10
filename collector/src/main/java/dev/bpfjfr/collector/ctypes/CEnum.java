package dev.bpfjfr.collector.ctypes;

import dev.bpfjfr.linux.btf.BtfType;
import java.util.HashMap;
import java.util.Map;

/** An enum of one of the agent's own BPF objects. See {@link CTypes}. */
public final class CEnum {
    private final BtfType.Enumeration type;

    CEnum(BtfType.Enumeration type) {
        this.type = type;
    }

    public int value(String name) {
        for (BtfType.Constant constant : type.constants()) {
            if (constant.name().equals(name)) {
                return (int) constant.value();
            }
        }
        throw new IllegalArgumentException("enum " + type.name() + " has no " + name);
    }

    /** Each Java constant, by the value of the C constant that has its name. */
    public <E extends Enum<E>> Map<Integer, E> matching(E[] constants) {
        Map<Integer, E> byValue = new HashMap<>();
        for (E constant : constants) {
            byValue.put(value(constant.name()), constant);
        }
        return byValue;
    }
}
