package dev.bpfjfr.it.apps;

import com.sun.jna.Function;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.util.Arrays;

/** An application that brings a JNA of its own, and another agent that has every class retransformed. */
public final class OwnJna {
    private OwnJna() {}

    public static void premain(String options, Instrumentation instrumentation) throws Exception {
        instrumentation.addTransformer(new ClassFileTransformer() {}, true);
        instrumentation.retransformClasses(Arrays.stream(instrumentation.getAllLoadedClasses())
                .filter(type -> instrumentation.isModifiableClass(type)
                        && (type == Thread.class || type.getName().endsWith(".EventWriter")))
                .toArray(Class<?>[]::new));
    }

    /** Kept apart, as the agent's class is on a class path without JNA. */
    public static final class Main {
        private Main() {}

        public static void main(String[] steps) throws Exception {
            int pid = Function.getFunction("c", "getpid").invokeInt(new Object[0]);
            System.out.println(pid == ProcessHandle.current().pid());
            System.out.println(
                    Function.class.getProtectionDomain().getCodeSource().getLocation());
            Script.main(steps);
        }
    }
}
