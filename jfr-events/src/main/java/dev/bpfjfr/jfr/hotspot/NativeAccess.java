package dev.bpfjfr.jfr.hotspot;

import java.io.IOException;
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Configures the agent's private copy of JNA. This must run before any JNA class loads.
 *
 * <p>From JDK 24 on, loading native code prints a warning unless the module has native access. Enabling that for
 * unnamed modules would also enable it for the application, so JNA gets a named module of its own.
 */
public final class NativeAccess {
    private static final String MODULE = "dev.bpfjfr.jna";
    private static final int FIRST_RESTRICTING_JDK = 24;

    private NativeAccess() {}

    /** Returns false if the JVM's options forbid native access. */
    public static boolean enable(JdkAccess jdk) throws ReflectiveOperationException {
        // Without this, JNA starts ldconfig to find library directories. Shading adds "bpfjfr." to the names of JNA's
        // properties.
        System.setProperty("bpfjfr.jna.platform.library.path", "");
        if (Runtime.version().feature() < FIRST_RESTRICTING_JDK) {
            return true;
        }
        List<String> arguments = jdk.jvmArguments();
        if (arguments.contains("--illegal-native-access=deny")) {
            return arguments.stream()
                    .anyMatch(option -> option.startsWith("--enable-native-access=") && option.contains("ALL-UNNAMED"));
        }
        java.lang.reflect.Method allow =
                jdk.open(Object.class.getModule(), "java.lang.Module").getDeclaredMethod("implAddEnableNativeAccess");
        allow.setAccessible(true);
        allow.invoke(defineModule());
        return true;
    }

    private static Module defineModule() {
        ModuleDescriptor descriptor = ModuleDescriptor.newAutomaticModule(MODULE)
                .packages(Set.of("com.sun.jna"))
                .build();
        ModuleReference reference = new ModuleReference(descriptor, null) {
            @Override
            public ModuleReader open() throws IOException {
                throw new IOException("The agent's class loader reads this module");
            }
        };
        ModuleFinder finder = new ModuleFinder() {
            @Override
            public Optional<ModuleReference> find(String name) {
                return name.equals(MODULE) ? Optional.of(reference) : Optional.empty();
            }

            @Override
            public Set<ModuleReference> findAll() {
                return Set.of(reference);
            }
        };
        Configuration resolved = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of(MODULE));
        return ModuleLayer.boot()
                .defineModules(resolved, name -> NativeAccess.class.getClassLoader())
                .findModule(MODULE)
                .orElseThrow();
    }
}
