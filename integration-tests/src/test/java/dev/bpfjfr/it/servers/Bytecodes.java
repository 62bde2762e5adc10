package dev.bpfjfr.it.servers;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.Method;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The code that another JVM runs at one moment, as a debugger sees it. */
public record Bytecodes(Map<String, ByteBuffer> methods) {
    /** The flag that the JVM needs. */
    public static final String FLAG = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";

    /** @param classNames a regular expression */
    public static Bytecodes read(long pid, String classNames) throws Exception {
        // A debugger keeps what it has read, so each reading needs a connection of its own.
        VirtualMachine jvm = connect(pid);
        try {
            Map<String, ByteBuffer> methods = new HashMap<>();
            for (ReferenceType type : jvm.allClasses()) {
                if (type.name().matches(classNames) && type.isPrepared()) {
                    for (Method method : type.methods()) {
                        methods.put(
                                type.name() + "." + method.name() + method.signature(),
                                ByteBuffer.wrap(method.bytecodes()));
                    }
                }
            }
            return new Bytecodes(methods);
        } finally {
            jvm.dispose();
        }
    }

    private static VirtualMachine connect(long pid) throws Exception {
        AttachingConnector connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(each -> each.name().equals("com.sun.jdi.ProcessAttach"))
                .findFirst()
                .orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("pid").setValue(Long.toString(pid));
        return connector.attach(arguments);
    }

    /** Of the methods that were loaded then, those whose code differs now. */
    public List<String> changedSince(Bytecodes earlier) {
        return earlier.methods.keySet().stream()
                .filter(name -> methods.containsKey(name) && !methods.get(name).equals(earlier.methods.get(name)))
                .sorted()
                .toList();
    }
}
