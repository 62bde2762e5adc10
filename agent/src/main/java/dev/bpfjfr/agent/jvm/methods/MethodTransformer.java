package dev.bpfjfr.agent.jvm.methods;

import dev.bpfjfr.agent.options.MethodOptions;
import dev.bpfjfr.agent.options.OptionException;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.Spelling;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.asm.AsmVisitorWrapper;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.scaffold.MethodGraph;
import net.bytebuddy.dynamic.scaffold.TypeValidation;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.matcher.ElementMatcher;
import net.bytebuddy.matcher.ElementMatchers;
import net.bytebuddy.pool.TypePool;
import org.jspecify.annotations.Nullable;

/** Puts {@link CallAdvice} around the named methods, as their classes load or are retransformed. */
final class MethodTransformer implements ClassFileTransformer {
    /** The hook itself runs on these, before it can tell that it has been re-entered. */
    private static final List<String> OFF_LIMITS =
            List.of("java.lang.", "jdk.internal.", "jdk.jfr.", "sun.invoke.", "dev.bpfjfr.boot.");

    /** @param degrade tells the user of a class that was left as it is */
    record Target(MethodOptions options, int number, Consumer<String> degrade) {}

    private final ByteBuddy byteBuddy = new ByteBuddy(ClassFileVersion.JAVA_V17)
            .with(TypeValidation.DISABLED)
            .with(Implementation.Context.Disabled.Factory.INSTANCE)
            .with(MethodGraph.Compiler.ForDeclaredMethods.INSTANCE);
    private final List<Target> targets;
    private final boolean writingAotCache;
    private final List<Advice> advice = new ArrayList<>();

    MethodTransformer(List<Target> targets, boolean writingAotCache) {
        this.writingAotCache = writingAotCache;
        this.targets = targets;
        for (Target target : targets) {
            advice.add(Advice.withCustomMapping()
                    .bind(CallAdvice.MethodNumber.class, target.number)
                    .to(CallAdvice.class));
        }
    }

    static boolean isOffLimits(String className) {
        for (String prefix : OFF_LIMITS) {
            if (className.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    /** This runs for every class that loads, so it must load none itself. */
    boolean wants(String className, @Nullable ClassLoader loader) {
        for (int i = 0; i < targets.size(); i++) {
            if (targets.get(i).options.type().test(className)) {
                return !MethodTransformer.class.getClassLoader().equals(loader) && !isOffLimits(className);
            }
        }
        return false;
    }

    /**
     * Whether a wanted class must stay as it is, which the user is then told. HotSpot leaves a changed class out of an
     * AOT cache, and crashes if that is one of the boot classes that it needs itself.
     */
    boolean spares(String className, @Nullable ClassLoader loader) {
        if (!writingAotCache || loader != null) {
            return false;
        }
        degrade(className, "the JVM is writing an AOT cache, which needs the JDK's classes as they are");
        return true;
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String internalName,
            @Nullable Class<?> redefined,
            @Nullable ProtectionDomain domain,
            byte[] bytes) {
        String name = internalName == null ? null : internalName.replace('/', '.');
        if (name == null || !wants(name, loader) || spares(name, loader)) {
            return null;
        }
        try {
            return instrument(name, bytes, loader);
        } catch (RuntimeException | LinkageError e) {
            refused(name, e);
            return null;
        }
    }

    void refused(String className, Throwable cause) {
        degrade(className, cause.toString());
    }

    private void degrade(String className, String cause) {
        for (Target target : targets) {
            if (target.options.type().test(className)) {
                target.degrade.accept("Cannot instrument " + className + ": " + cause
                        + ". It runs unchanged; name a method that calls it.");
            }
        }
    }

    private byte @Nullable [] instrument(String name, byte[] bytes, @Nullable ClassLoader loader) {
        ClassFileLocator classes = new ClassFileLocator.Compound(
                ClassFileLocator.Simple.of(name, bytes), ClassFileLocator.ForClassLoader.of(loader));
        TypePool pool = TypePool.Default.WithLazyResolution.of(classes);
        TypeDescription type = pool.describe(name).resolve();
        AsmVisitorWrapper.ForDeclaredMethods wrapper = new AsmVisitorWrapper.ForDeclaredMethods();
        // A method that several options name gets one event, with the settings of the first.
        ElementMatcher.Junction<MethodDescription> free = ElementMatchers.isMethod()
                .and(ElementMatchers.not(ElementMatchers.isAbstract()
                        .or(ElementMatchers.isNative())
                        .or(ElementMatchers.isSynthetic())));
        boolean any = false;
        for (int i = 0; i < targets.size(); i++) {
            MethodOptions options = targets.get(i).options;
            ElementMatcher<MethodDescription> named = method -> options.method().test(method.getInternalName());
            if (!options.type().test(name)) {
                continue;
            }
            if (!type.getDeclaredMethods().filter(free.and(named)).isEmpty()) {
                wrapper = wrapper.method(free.and(named), advice.get(i));
                free = free.and(ElementMatchers.not(named));
                any = true;
            } else if (!options.type().hasWildcard() && !any) {
                List<String> known = type.getDeclaredMethods().filter(free).stream()
                        .map(MethodDescription::getInternalName)
                        .distinct()
                        .toList();
                targets.get(i)
                        .degrade
                        .accept("Cannot instrument " + options + ": the class has no code for such a method. "
                                + Spelling.didYouMean(options.method().text(), known)
                                + "Name the class that implements it.");
            }
        }
        return any ? byteBuddy.decorate(type, classes).visit(wrapper).make(pool).getBytes() : null;
    }

    /** Loads Byte Buddy's classes now. Loading them while a JDK class is being transformed could cause a ClassCircularityError. */
    static void warmUp() {
        try {
            MethodOptions sample = Options.parse("method=" + Glob.class.getName() + "#test")
                    .methods()
                    .get(0);
            new MethodTransformer(List.of(new Target(sample, 0, problem -> {})), false)
                    .instrument(
                            Glob.class.getName(),
                            ClassFileLocator.ForClassLoader.read(Glob.class),
                            Glob.class.getClassLoader());
        } catch (OptionException e) {
            throw new IllegalStateException(e);
        }
    }
}
