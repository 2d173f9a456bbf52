package io.dispatchery.core.serializer.object;

import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.CompositeShape;
import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A dynamic proxy. Its parts are its interfaces and, last, its handler. */
public final class ProxyShape extends CompositeShape {
    private final Classes classes;

    private ProxyShape(Descriptor descriptor, Classes classes) {
        super("a dynamic proxy", Proxy.class, descriptor, Identity.ON_DEMAND);
        this.classes = classes;
    }

    public static Shape of(Descriptor descriptor, Classes classes) {
        return new ProxyShape(descriptor, classes);
    }

    @Override
    protected Object[] split(Object value) {
        List<Object> parts = new ArrayList<>(List.of(value.getClass().getInterfaces()));
        parts.add(Proxy.getInvocationHandler(value));
        return parts.toArray();
    }

    @Override
    protected Object join(@Nullable Object[] parts) {
        Class<?>[] interfaces = Arrays.copyOf(parts, parts.length - 1, Class[].class);
        ClassLoader loader = classes.loader;
        for (Class<?> implemented : interfaces) {
            if (!Modifier.isPublic(implemented.getModifiers())) {
                loader = implemented.getClassLoader();
            }
        }
        return Proxy.newProxyInstance(loader, interfaces, (InvocationHandler) parts[parts.length - 1]);
    }

    @Override
    protected String describePart(int index) {
        return "the handler of " + name;
    }
}
