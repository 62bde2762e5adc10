package dev.bpfjfr.jfr.hotspot;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Opens JDK packages to the agent's own class loader, without opening them to the application. */
public final class JdkAccess {
    /** Code to insert at the start of a method. */
    interface Prologue {
        void writeTo(MethodVisitor code);
    }

    private final Instrumentation instrumentation;

    public JdkAccess(Instrumentation instrumentation) {
        this.instrumentation = instrumentation;
    }

    /** The JVM's options, wherever they came from, without starting the management subsystem. */
    public List<String> jvmArguments() {
        try {
            Class<?> vm = open(Object.class.getModule(), "jdk.internal.misc.VM");
            String[] arguments = (String[]) vm.getMethod("getRuntimeArguments").invoke(null);
            return arguments == null ? List.of() : List.of(arguments);
        } catch (ReflectiveOperationException e) {
            return java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments();
        }
    }

    /**
     * Whether the JVM will write an AOT cache or configuration at exit. HotSpot leaves redefined
     * classes out of those, and crashes if that takes away one that it needs itself, such as {@link Thread}.
     */
    public boolean isWritingAotCache() {
        try {
            return (Boolean) open(Object.class.getModule(), "jdk.internal.misc.CDS")
                    .getMethod("isDumpingStaticArchive")
                    .invoke(null);
        } catch (ReflectiveOperationException olderJdk) {
            return false;
        }
    }

    public Instrumentation instrumentation() {
        return instrumentation;
    }

    /** Empty once the JVM {@link #isDead}. */
    public List<Class<?>> loadedClasses() {
        Class<?>[] classes = instrumentation.getAllLoadedClasses();
        return classes == null ? List.of() : Arrays.asList(classes);
    }

    /**
     * Whether the JVM is in JVMTI's dead phase, between its shutdown hooks and its end. Daemon threads still run then, but
     * JVMTI refuses them: {@link Instrumentation} answers null or false, and changes no class.
     */
    public boolean isDead() {
        return loadedClasses().isEmpty();
    }

    /** Defines a class in {@code java.lang}, unless it already exists. */
    public void defineInJavaLang(String simpleName, byte[] bytes) throws ReflectiveOperationException {
        defineOnce(lookupIn(Object.class.getModule(), "java.lang.Thread"), "java/lang/" + simpleName, bytes);
    }

    /**
     * A handle on a method of {@code jdk.jfr.internal.JVM} that takes no receiver. On JDK 17 those are instance
     * methods, so the handle is bound to the singleton.
     */
    MethodHandle jfrMethod(String name, Class<?>... parameters) throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = lookupIn(jfrModule(), "jdk.jfr.internal.JVM");
        Class<?> jvm = lookup.lookupClass();
        MethodHandle method = lookup.unreflect(jvm.getMethod(name, parameters));
        return method.type().parameterCount() == parameters.length
                ? method
                : method.bindTo(jvm.getMethod("getJVM").invoke(null));
    }

    /** The instance of {@code jdk.internal.misc.Unsafe}. */
    Object unsafe() throws ReflectiveOperationException {
        return open(Object.class.getModule(), "jdk.internal.misc.Unsafe")
                .getMethod("getUnsafe")
                .invoke(null);
    }

    Module jfrModule() {
        return jdk.jfr.Event.class.getModule();
    }

    Class<?> open(Module module, String className) throws ClassNotFoundException {
        Class<?> type = Class.forName(className, false, module.getClassLoader());
        open(type);
        return type;
    }

    /** Lets the agent reflect on the private members of a class. */
    public void open(Class<?> type) {
        if (!type.getModule().isOpen(type.getPackageName(), JdkAccess.class.getModule())) {
            Map<String, Set<Module>> opens = Map.of(type.getPackageName(), Set.of(JdkAccess.class.getModule()));
            instrumentation.redefineModule(type.getModule(), Set.of(), Map.of(), opens, Set.of(), Map.of());
        }
    }

    MethodHandles.Lookup lookupIn(Module module, String className) throws ReflectiveOperationException {
        return MethodHandles.privateLookupIn(open(module, className), MethodHandles.lookup());
    }

    /** Defines a class in the lookup's package, unless another copy of the agent has done so. */
    static Class<?> defineOnce(MethodHandles.Lookup lookup, String internalName, byte[] bytes)
            throws IllegalAccessException {
        try {
            return lookup.findClass(internalName.replace('/', '.'));
        } catch (ClassNotFoundException e) {
            return lookup.defineClass(bytes);
        }
    }

    /**
     * Inserts code at the start of a method. The class is redefined rather than
     * retransformed. Redefinition needs no transformer, which would be called for every class that loads, and it
     * survives a later retransformation by another agent.
     */
    void prepend(Class<?> type, String method, String descriptor, Prologue prologue)
            throws ReflectiveOperationException {
        if (!instrumentation.isRedefineClassesSupported()) {
            throw new IllegalAccessException("the agent may not redefine classes");
        } else if (type.getModule().equals(Object.class.getModule()) && isWritingAotCache()) {
            throw new IllegalAccessException("the JVM is writing an AOT cache");
        }
        try (InputStream original = type.getModule().getResourceAsStream(Type.getInternalName(type) + ".class")) {
            ClassReader reader = new ClassReader(original);
            ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
            Prepender prepender = new Prepender(writer, method + descriptor, prologue);
            reader.accept(prepender, 0);
            if (!prepender.found) {
                throw new NoSuchMethodException(type.getName() + "." + method);
            }
            instrumentation.redefineClasses(new ClassDefinition(type, writer.toByteArray()));
        } catch (IOException | UnmodifiableClassException e) {
            throw new ReflectiveOperationException("cannot redefine " + type.getName(), e);
        }
    }

    private static final class Prepender extends ClassVisitor {
        private final String nameAndDescriptor;
        private final Prologue prologue;
        private boolean found;

        Prepender(ClassVisitor next, String nameAndDescriptor, Prologue prologue) {
            super(Opcodes.ASM9, next);
            this.nameAndDescriptor = nameAndDescriptor;
            this.prologue = prologue;
        }

        @Override
        public MethodVisitor visitMethod(
                int access, String name, String descriptor, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
            if (!nameAndDescriptor.equals(name + descriptor)) {
                return next;
            }
            found = true;
            return new MethodVisitor(Opcodes.ASM9, next) {
                @Override
                public void visitCode() {
                    super.visitCode();
                    prologue.writeTo(next);
                }
            };
        }
    }
}
