package io.dispatchery.core.serializer;

import io.dispatchery.api.serializer.Serializer;
import java.util.List;
import java.util.Map;

public final class Serializers {
    /** The classes among the samples that travel only because the setting names them. */
    private static final List<String> NAMED =
            List.of(Samples.Box.class.getName(), UserValues.class.getName() + "$*", Object.class.getName());

    private Serializers() {}

    public static Serializer create() {
        return with(Map.of());
    }

    static Serializer with(Map<String, String> registered) {
        return new ValueSerializer(Serializers.class.getClassLoader(), registered, NAMED);
    }

    static Serializer naming(String... copied) {
        return new ValueSerializer(Serializers.class.getClassLoader(), Map.of(), List.of(copied));
    }

    /** Through two serializers, as between two JVMs. */
    @SuppressWarnings("unchecked")
    static <T> T send(T value) {
        return (T) create().deserialize(create().serialize(value));
    }
}
