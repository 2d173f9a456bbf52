package io.dispatchery.core.serializer.registered;

import static java.util.Objects.requireNonNull;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.ClosureSerializer;
import java.lang.reflect.Constructor;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objenesis.strategy.InstantiatorStrategy;
import org.objenesis.strategy.StdInstantiatorStrategy;

/**
 * Runs one serializer of the user's, for one thread at a time. The objects that the serializer hands to Kryo are set
 * aside as parts, and its bytes are the last part. {@link AdapterLoader} defines this class, so it may use only the JDK
 * and what Kryo 4 and 5 have in common. The build names each of its class files.
 */
public final class KryoAdapter extends Kryo {
    private final List<@Nullable Object> parts = new ArrayList<>();
    private final Class<?> type;
    private final Serializer<?> serializer;

    public KryoAdapter(Class<?> type, Class<?> serializerType, ClassLoader loader) throws ReflectiveOperationException {
        this.type = type;
        setClassLoader(loader);
        setRegistrationRequired(false);
        setReferences(false);
        InstantiatorStrategy byConstructor = getInstantiatorStrategy();
        setInstantiatorStrategy((InstantiatorStrategy) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {InstantiatorStrategy.class}, (self, method, arguments) -> {
                    try {
                        return byConstructor.newInstantiatorOf((Class<?>) arguments[0]);
                    } catch (KryoException noConstructor) {
                        return new StdInstantiatorStrategy().newInstantiatorOf((Class<?>) arguments[0]);
                    }
                }));
        register(ClosureSerializer.Closure.class, new Parts(parts));
        serializer = (Serializer<?>) construct(serializerType);
    }

    private Object construct(Class<?> serializerType) throws ReflectiveOperationException {
        List<List<Class<?>>> signatures =
                List.of(List.of(Kryo.class, Class.class), List.of(Kryo.class), List.of(Class.class), List.of());
        for (List<Class<?>> signature : signatures) {
            for (Constructor<?> constructor : serializerType.getConstructors()) {
                if (signature.equals(List.of(constructor.getParameterTypes()))) {
                    return constructor.newInstance(signature.stream()
                            .map(it -> it == Kryo.class ? this : type)
                            .toArray());
                }
            }
        }
        throw new NoSuchMethodException(
                serializerType.getName() + " needs a public constructor that takes nothing, a Kryo, a Class or both");
    }

    public @Nullable Object[] split(Object value) {
        Output output = new Output(64, -1);
        writeObject(output, value, serializer);
        parts.add(output.toBytes());
        @Nullable Object[] all = parts.toArray();
        parts.clear();
        return all;
    }

    public Object join(@Nullable Object[] all) {
        parts.addAll(Arrays.asList(all));
        Object value = readObject(new Input((byte[]) requireNonNull(all[all.length - 1])), type, serializer);
        parts.clear();
        return requireNonNull(value, "its serializer gave null");
    }

    @Override
    @SuppressWarnings("rawtypes") // This is Kryo's signature.
    public Serializer<?> getDefaultSerializer(Class nested) {
        return new Parts(parts);
    }

    private static final class Parts extends Serializer<Object> {
        private final List<@Nullable Object> parts;

        Parts(List<@Nullable Object> parts) {
            this.parts = parts;
        }

        @Override
        public void write(Kryo kryo, Output output, Object part) {
            output.writeVarInt(parts.size(), true);
            parts.add(part);
        }

        @Override
        public @Nullable Object read(Kryo kryo, Input input, Class<?> type) {
            return parts.get(input.readVarInt(true));
        }
    }
}
