package io.dispatchery.core.serializer.registered;

import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The serializers that the user has registered, as far as one class loader has them. */
public final class Registrations {
    private final Map<String, String> serializers;
    private final Classes classes;
    private final Map<Class<?>, Constructor<?>> adapters = new ConcurrentHashMap<>();

    /** A class that the loader lacks is no error, since it may be another job's. */
    public Registrations(Map<String, String> serializers, Classes classes) {
        this.serializers = serializers;
        this.classes = classes;
        for (String name : serializers.values()) {
            Class<?> serializer = classes.find(name);
            if (serializer != null) {
                AdapterLoader.kryoBaseOf(serializer);
            }
        }
    }

    /** The shape that the serializer of the nearest registered supertype gives, or null if there is none. */
    public @Nullable Shape shapeOf(Class<?> type) {
        Class<?> nearest = null;
        Class<?> serializer = null;
        for (Map.Entry<String, String> entry : serializers.entrySet()) {
            Class<?> candidate = supertypeNamed(entry.getKey(), type);
            if (candidate != null && (nearest == null || nearest.isAssignableFrom(candidate))) {
                Class<?> found = classes.find(entry.getValue());
                if (found != null) {
                    nearest = candidate;
                    serializer = found;
                }
            }
        }
        return serializer == null ? null : RegisteredShape.of(type, serializer, adapterFor(serializer), classes.loader);
    }

    private Constructor<?> adapterFor(Class<?> serializer) {
        return adapters.computeIfAbsent(AdapterLoader.kryoBaseOf(serializer), AdapterLoader::adapterFor);
    }

    private static @Nullable Class<?> supertypeNamed(String name, @Nullable Class<?> type) {
        if (type == null || type.getName().equals(name)) {
            return type;
        }
        for (Class<?> implemented : type.getInterfaces()) {
            Class<?> found = supertypeNamed(name, implemented);
            if (found != null) {
                return found;
            }
        }
        return supertypeNamed(name, type.getSuperclass());
    }

    /** The names in the registrations that the loader has no class for, which may be misspelt. */
    public List<String> missing() {
        List<String> missing = new ArrayList<>();
        serializers.forEach((type, serializer) -> missing.addAll(List.of(type, serializer)));
        missing.removeIf(name -> classes.find(name) != null);
        return missing;
    }
}
