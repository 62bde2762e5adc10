package dev.bpfjfr.agent.jvm.hooks;

import dev.bpfjfr.jfr.hotspot.JdkAccess;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The hooks into one library, and the members that they use. They go in together, and only if the library has all of them. */
public final class Hooks {
    private final JdkAccess jdk;
    private final @Nullable ClassLoader loader;
    private final Map<String, InClass> classes = new LinkedHashMap<>();

    /** @param loader the library's; null for the JDK */
    public Hooks(JdkAccess jdk, @Nullable ClassLoader loader) {
        this.jdk = jdk;
        this.loader = loader;
    }

    public InClass in(String className) {
        return classes.computeIfAbsent(className.replace('.', '/'), InClass::new);
    }

    Collection<InClass> classes() {
        return classes.values();
    }

    /** The first class or member that the library lacks, or null. It reads class files where it can, and loads no class then. */
    public @Nullable String findMissing() {
        return classes.values().stream()
                .map(InClass::findMissing)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** A method is given by its name, which may go on into its descriptor. {@link Hook.Place} says what an action gets. */
    public final class InClass {
        final String name;
        final List<Hook> hooks = new ArrayList<>();
        private final List<String> members = new ArrayList<>();

        private InClass(String name) {
            this.name = name;
        }

        public InClass onEntry(String method, BpfjfrAction action) {
            return add(new Hook(method, Hook.Place.ENTRY, null, action));
        }

        public InClass onStaticEntry(String method, BpfjfrAction action) {
            return add(new Hook(method, Hook.Place.STATIC_ENTRY, null, action));
        }

        public InClass onReturn(String method, BpfjfrAction action) {
            return add(new Hook(method, Hook.Place.RETURN, null, action));
        }

        public InClass onResult(String method, BpfjfrAction action) {
            return add(new Hook(method, Hook.Place.RESULT, null, action));
        }

        public InClass onExit(String method, BpfjfrAction action) {
            return add(new Hook(method, Hook.Place.EXIT, null, action));
        }

        public InClass beforeCall(String method, String callee, BpfjfrAction action) {
            return add(new Hook(method, Hook.Place.BEFORE_CALL, callee, action));
        }

        private InClass add(Hook hook) {
            hooks.add(hook);
            return this;
        }

        public Accessor field(String field) {
            members.add(field);
            return Accessor.ofField(jdk, field, Object.class);
        }

        public Accessor numberField(String field) {
            members.add(field);
            return Accessor.ofField(jdk, field, long.class);
        }

        public Accessor method(String method, Class<?>... parameters) {
            members.add(method);
            return Accessor.ofMethod(jdk, method, Object.class, parameters);
        }

        public Accessor numberMethod(String method) {
            members.add(method);
            return Accessor.ofMethod(jdk, method, long.class);
        }

        /** Taken from the class file, as reading the field would initialise the class. */
        public int constant(String field) {
            members.add(field);
            HookWriter tried = tryHooks();
            return tried == null ? -1 : tried.constants.getOrDefault(field, -1);
        }

        /** The names of the fields and methods that the class declares. Empty if this version lacks the class. */
        public Set<String> members() {
            HookWriter tried = tryHooks();
            return tried == null ? Set.of() : tried.members;
        }

        private @Nullable String findMissing() {
            if (hooks.isEmpty() && members.isEmpty()) {
                return null;
            }
            HookWriter tried = tryHooks();
            String type = name.replace('/', '.');
            Set<String> declared = tried != null ? tried.members : loader == null ? methodsOfBootClass(type) : Set.of();
            if (declared.isEmpty()) {
                return type;
            }
            Stream<String> unplaced = hooks.stream()
                    .filter(hook -> tried == null ? !declared.contains(hook.method) : !tried.placed.contains(hook))
                    .map(hook -> hook.method.replaceFirst("\\(.*", ""));
            return Stream.concat(unplaced, members.stream().filter(member -> !declared.contains(member)))
                    .map(member -> type + "." + member)
                    .findFirst()
                    .orElse(null);
        }

        /** What another agent has appended to the boot class path is not served as resources. */
        private static Set<String> methodsOfBootClass(String type) {
            try {
                return Stream.of(Class.forName(type, false, null).getDeclaredMethods())
                        .map(Method::getName)
                        .collect(Collectors.toSet());
            } catch (ClassNotFoundException e) {
                return Set.of();
            }
        }

        /** Null if the class file is absent, or is of a version that ASM rejects. */
        private @Nullable HookWriter tryHooks() {
            ClassLoader source = loader == null ? ClassLoader.getPlatformClassLoader() : loader;
            try (InputStream in = source.getResourceAsStream(name + ".class")) {
                return in == null
                        ? null
                        : new HookWriter(
                                in.readAllBytes(), hooks.stream().collect(Collectors.toMap(hook -> hook, hook -> 0)));
            } catch (IOException | IllegalArgumentException e) {
                return null;
            }
        }
    }
}
