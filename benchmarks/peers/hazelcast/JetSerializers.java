package io.dispatchery.benchmarks;

import com.hazelcast.config.SerializationConfig;
import com.hazelcast.config.SerializerConfig;
import com.hazelcast.function.BiConsumerEx;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.StreamSerializer;

/** A stream serializer for each class of the everyday jobs, which would otherwise get Java's serialization. */
final class JetSerializers {
    private record Serializer<T>(
            int getTypeId, BiConsumerEx<ObjectDataOutput, T> writer, FunctionEx<ObjectDataInput, T> reader)
            implements StreamSerializer<T> {
        @Override
        public void write(ObjectDataOutput out, T value) {
            writer.accept(out, value);
        }

        @Override
        public T read(ObjectDataInput in) {
            return reader.apply(in);
        }
    }

    private JetSerializers() {}

    private static <T> void add(
            SerializationConfig config,
            Class<T> type,
            BiConsumerEx<ObjectDataOutput, T> writer,
            FunctionEx<ObjectDataInput, T> reader) {
        int id = config.getSerializerConfigs().size() + 1;
        config.addSerializerConfig(
                new SerializerConfig().setTypeClass(type).setImplementation(new Serializer<>(id, writer, reader)));
    }

    static void addTo(SerializationConfig config) {
        config.setAllowUnsafe(true).setUseNativeByteOrder(true);
        add(
                config,
                Everyday.Visit.class,
                (out, visit) -> {
                    out.writeString(visit.site());
                    out.writeInt(visit.day());
                },
                in -> new Everyday.Visit(in.readString(), in.readInt()));
        add(
                config,
                Everyday.Person.class,
                (out, person) -> {
                    out.writeLong(person.id());
                    out.writeString(person.name());
                    out.writeString(person.country());
                    out.writeInt(person.age());
                    out.writeDouble(person.balance());
                    out.writeBoolean(person.active());
                },
                in -> new Everyday.Person(
                        in.readLong(),
                        in.readString(),
                        in.readString(),
                        in.readInt(),
                        in.readDouble(),
                        in.readBoolean()));
        add(
                config,
                PersonBean.class,
                (out, person) -> {
                    out.writeLong(person.getId());
                    out.writeString(person.getName());
                    out.writeString(person.getCountry());
                    out.writeInt(person.getAge());
                    out.writeDouble(person.getBalance());
                    out.writeBoolean(person.isActive());
                },
                in -> {
                    PersonBean person = new PersonBean();
                    person.setId(in.readLong());
                    person.setName(in.readString());
                    person.setCountry(in.readString());
                    person.setAge(in.readInt());
                    person.setBalance(in.readDouble());
                    person.setActive(in.readBoolean());
                    return person;
                });
        add(
                config,
                OrderBean.class,
                (out, order) -> {
                    out.writeString(order.getCustomer());
                    out.writeObject(order.getDay());
                    out.writeObject(order.getTotal());
                    out.writeObject(order.getItems());
                    out.writeObject(order.getAttributes());
                },
                in -> {
                    OrderBean order = new OrderBean();
                    order.setCustomer(in.readString());
                    order.setDay(in.readObject());
                    order.setTotal(in.readObject());
                    order.setItems(in.readObject());
                    order.setAttributes(in.readObject());
                    return order;
                });
    }
}
