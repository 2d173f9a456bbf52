package io.dispatchery.core.serializer;

import com.google.auto.service.AutoService;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.settings.Setting;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Provides the serializer {@code kryo}. */
@AutoService(Serializer.Provider.class)
public final class KryoProvider implements Serializer.Provider {
    static final Setting<Map<String, String>> SERIALIZERS = Setting.pairs(
            "kryo.serializers",
            "Kryo serializers for classes and their subclasses: `com.acme.Matrix=com.acme.MatrixSerializer`.");
    static final Setting<List<String>> CLASSES = Setting.list(
            "kryo.classes",
            "",
            "Classes that are not `Serializable` but may be copied field by field: `com.acme.Order,com.acme.model.*`.");

    static DispatcheryException badValue(Setting<?> setting, @Nullable String reason) {
        return new DispatcheryException("bad value for the setting " + setting.key() + ": " + reason);
    }

    @Override
    public String name() {
        return "kryo";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(SERIALIZERS, CLASSES);
    }

    @Override
    public Serializer create(PluginContext context) {
        return new ValueSerializer(
                context.classLoader(),
                context.settings().get(SERIALIZERS),
                context.settings().get(CLASSES));
    }
}
