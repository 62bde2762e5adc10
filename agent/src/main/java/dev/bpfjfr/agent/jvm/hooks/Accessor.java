package dev.bpfjfr.agent.jvm.hooks;

import dev.bpfjfr.jfr.hotspot.JdkAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Reads a field or calls a method of classes that the agent cannot link against. Once it has met a class, it allocates nothing. */
public final class Accessor {
    private final ClassValue<MethodHandle> handles;

    private Accessor(JdkAccess jdk, String name, boolean isField, MethodType erased, Class<?>[] parameters) {
        handles = new ClassValue<>() {
            @Override
            protected MethodHandle computeValue(Class<?> type) {
                try {
                    return MethodHandles.explicitCastArguments(
                            isField ? getter(jdk, type, name) : caller(jdk, type, name, parameters), erased);
                } catch (ReflectiveOperationException e) {
                    throw new IllegalStateException(e);
                }
            }
        };
    }

    static Accessor ofField(JdkAccess jdk, String name, Class<?> result) {
        return new Accessor(jdk, name, true, MethodType.methodType(result, Object.class), new Class<?>[0]);
    }

    static Accessor ofMethod(JdkAccess jdk, String name, Class<?> result, Class<?>... parameters) {
        return new Accessor(jdk, name, false, MethodType.methodType(result, Object.class, parameters), parameters);
    }

    private static MethodHandle getter(JdkAccess jdk, Class<?> type, String name) throws ReflectiveOperationException {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    jdk.open(owner);
                    field.setAccessible(true);
                    return MethodHandles.lookup().unreflectGetter(field);
                }
            }
        }
        throw new NoSuchFieldException(type.getName() + "." + name);
    }

    private static MethodHandle caller(JdkAccess jdk, Class<?> type, String name, Class<?>[] parameters)
            throws ReflectiveOperationException {
        Method method = type.getMethod(name, parameters);
        jdk.open(method.getDeclaringClass());
        method.setAccessible(true);
        return MethodHandles.lookup().unreflect(method);
    }

    /** Does the work of the first use now. */
    public Accessor prepare(Class<?> type) {
        handles.get(type);
        return this;
    }

    /** Null also if the target is. */
    public @Nullable Object get(@Nullable Object target) throws Throwable {
        return target == null ? null : (Object) handles.get(target.getClass()).invokeExact(target);
    }

    public @Nullable Object get(@Nullable Object target, String argument) throws Throwable {
        return target == null ? null : (Object) handles.get(target.getClass()).invokeExact(target, argument);
    }

    /** A boolean is 0 or 1. 0 also if the target is null. */
    public long getNumber(@Nullable Object target) throws Throwable {
        return target == null ? 0 : (long) handles.get(target.getClass()).invokeExact(target);
    }
}
