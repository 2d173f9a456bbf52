package io.dispatchery.core.serializer.registered;

import io.dispatchery.core.serializer.graph.CompositeShape;
import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * An object that the user's Kryo serializer writes. The objects that it hands to Kryo become its parts, so they keep
 * their sharing and the fidelity of any other value.
 */
final class RegisteredShape extends CompositeShape {
    private final Class<?> serializer;
    private final Constructor<?> adapters;
    private final Method split;
    private final Method join;
    private final ClassLoader loader;
    /** An adapter that threw is not put back. */
    private final Queue<Object> idle = new ConcurrentLinkedQueue<>();

    private RegisteredShape(Class<?> type, Class<?> serializer, Constructor<?> adapters, ClassLoader loader)
            throws NoSuchMethodException {
        super(type.getTypeName(), type, Descriptor.of(type, serializer.getName()), Identity.AFTER_CONTENTS);
        this.serializer = serializer;
        this.adapters = adapters;
        this.split = adapters.getDeclaringClass().getDeclaredMethod("split", Object.class);
        this.join = adapters.getDeclaringClass().getDeclaredMethod("join", Object[].class);
        this.loader = loader;
    }

    static Shape of(Class<?> type, Class<?> serializer, Constructor<?> adapters, ClassLoader loader) {
        try {
            return new RegisteredShape(type, serializer, adapters, loader);
        } catch (NoSuchMethodException e) {
            throw new LinkageError("the adapter to Kryo is of another version", e);
        }
    }

    @Override
    protected @Nullable Object[] split(Object value) throws ReflectiveOperationException {
        return (Object[]) call(split, value);
    }

    @Override
    protected Object join(@Nullable Object[] parts) throws ReflectiveOperationException {
        return call(join, parts);
    }

    private Object call(Method method, Object argument) throws ReflectiveOperationException {
        Object adapter = idle.poll();
        if (adapter == null) {
            adapter = adapters.newInstance(type, serializer, loader);
        }
        Object result = method.invoke(adapter, argument);
        idle.add(adapter);
        return result;
    }

    @Override
    protected String describePart(int index) {
        return "what " + serializer.getName() + " writes for " + name;
    }
}
