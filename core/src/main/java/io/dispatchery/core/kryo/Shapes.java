package io.dispatchery.core.kryo;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.serializer.ForeignClassException;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds the shape of an object, or of an id. It belongs to one serializer, so it pins no class past that. */
final class Shapes {
    private static final int HASH_BYTES = 4;
    private static final int RECENT = 1 << 10;

    final ClassLoader loader;
    private final Map<Class<?>, Class<?>> registered = new LinkedHashMap<>();
    private final Map<Class<?>, Optional<Shape>> byClass = new ConcurrentHashMap<>();
    private final Map<ByteBuffer, Shape> byId = new ConcurrentHashMap<>();
    /** Indexed by the hash in an id. Races are harmless, since a shape's fields are final or volatile. */
    private final @Nullable Shape[] recent = new Shape[RECENT];

    Shapes(ClassLoader loader, Map<String, String> serializers) {
        this.loader = loader;
        for (Map.Entry<String, String> entry : serializers.entrySet()) {
            try {
                registered.put(load(entry.getKey()), RegisteredShape.check(load(entry.getValue())));
            } catch (DispatcheryException e) {
                throw new DispatcheryException(
                        "bad value for the setting " + KryoProvider.SERIALIZERS.key() + ": " + e.getMessage(), e);
            }
        }
    }

    static boolean isJdk(Class<?> type) {
        ClassLoader owner = type.getClassLoader();
        return owner == null || owner == ClassLoader.getPlatformClassLoader();
    }

    /** Returns null for an object that only Java serialization can write, and refuses one that nothing can. */
    @Nullable
    Shape of(Object value) {
        Optional<Shape> shape = byClass.get(value.getClass());
        return (shape != null ? shape : learn(value)).orElse(null);
    }

    private Optional<Shape> learn(Object value) {
        Class<?> type = value.getClass();
        Shape shape = type.isHidden() ? LambdaShape.of(value, this) : forClass(type);
        if (shape == null && !(value instanceof Serializable)) {
            throw new Refusal(value, remedyFor(type));
        }
        checkVisible(shape instanceof LambdaShape ? type.getNestHost() : type);
        byClass.putIfAbsent(type, Optional.ofNullable(shape));
        return byClass.getOrDefault(type, Optional.empty());
    }

    /** Refuses a class that a reader would not find under its name. */
    void checkVisible(Class<?> type) {
        if (type.getClassLoader() == null || type.isHidden() || Proxy.isProxyClass(type)) {
            return;
        }
        try {
            if (Class.forName(type.getName(), false, loader) == type) {
                return;
            }
        } catch (ClassNotFoundException | LinkageError absent) {
            throw new ForeignClassException(type);
        }
        throw new ForeignClassException(type);
    }

    private static String remedyFor(Class<?> type) {
        if (type.isHidden()) {
            return "Give the lambda a type that extends Serializable, or cast it: (Function<A, B> & Serializable)";
        }
        if (isClosed(type)) {
            return howToOpen(type);
        }
        return "Create it inside the task, make its field transient, or register a Kryo serializer for it with the"
                + " setting " + KryoProvider.SERIALIZERS.key();
    }

    private static boolean isClosed(Class<?> type) {
        return !isJdk(type) && !type.getModule().isOpen(type.getPackageName(), Shapes.class.getModule());
    }

    private static String howToOpen(Class<?> type) {
        return "Add \"opens " + type.getPackageName() + ";\" to " + type.getModule();
    }

    private @Nullable Shape forClass(Class<?> type) {
        Class<?> nearest = null;
        for (Class<?> candidate : registered.keySet()) {
            if (candidate.isAssignableFrom(type) && (nearest == null || nearest.isAssignableFrom(candidate))) {
                nearest = candidate;
            }
        }
        if (nearest != null) {
            return RegisteredShape.of(type, registered.getOrDefault(nearest, nearest), loader);
        }
        if (type.isArray()) {
            return type.componentType().isPrimitive() ? null : ArrayShape.of(type);
        }
        if (Enum.class.isAssignableFrom(type) && type != Enum.class) {
            return EnumShape.of(type);
        }
        if (isJdk(type) && type != Object.class) {
            return JdkShape.of(type);
        }
        return type.isRecord() ? RecordShape.of(type) : ObjectShape.of(type);
    }

    /** The shape whose id is in this range. */
    Shape withId(byte[] bytes, int from, int length) {
        if (length <= HASH_BYTES) {
            throw new MalformedBytesException("the name of a class is cut short");
        }
        int slot = ((bytes[from] & 0xFF) | bytes[from + 1] << 8) & (RECENT - 1);
        Shape shape = recent[slot];
        if (shape == null || !Arrays.equals(shape.id, 0, shape.id.length, bytes, from, from + length)) {
            byte[] id = Arrays.copyOfRange(bytes, from, from + length);
            shape = byId.get(ByteBuffer.wrap(id));
            if (shape == null) {
                shape = resolve(id);
                byId.put(ByteBuffer.wrap(id), shape);
            }
            recent[slot] = shape;
        }
        return shape;
    }

    private Shape resolve(byte[] id) {
        ByteSource names = new ByteSource(id, HASH_BYTES, id.length - HASH_BYTES);
        int kind = names.readByte();
        String name = names.readString();
        Shape shape;
        try {
            shape = switch (kind) {
                case Shape.CLASS -> forClass(load(name));
                case Shape.JDK -> JdkShape.named(name);
                case Shape.LAMBDA -> LambdaShape.read(name, names, this);
                default -> throw new MalformedBytesException("no kind of class has the number " + kind);
            };
        } catch (LinkageError e) {
            throw unloadable(name, e);
        }
        if (shape == null && kind == Shape.CLASS && isClosed(load(name))) {
            throw new DispatcheryException("cannot read " + name + ". " + howToOpen(load(name)));
        }
        if (shape == null || !Arrays.equals(shape.id, id)) {
            throw differentBuild(name, null);
        }
        return shape;
    }

    Class<?> load(String name) {
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            throw new DispatcheryException(
                    "class " + name
                            + " is missing; give its jar to the builder, or its loader to JobOptions.classLoader",
                    e);
        } catch (LinkageError e) {
            throw unloadable(name, e);
        }
    }

    private static DispatcheryException unloadable(String name, LinkageError cause) {
        return new DispatcheryException("cannot load class " + name + ": " + cause, cause);
    }

    static DispatcheryException differentBuild(String name, @Nullable Throwable cause) {
        return new DispatcheryException(
                "class " + name + " differs from the one that wrote this value; run the same build of it everywhere",
                cause);
    }
}
