package io.dispatchery.core.serializer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.FieldSerializer;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.core.serializer.Samples.Two;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class RegistrationTest {
    private final Serializer serializer =
            Serializers.with(Map.of(Worker.class.getName(), WorkerSerializer.class.getName()));

    /** Cannot travel by itself. */
    static class Worker {
        final Thread thread;
        final Object load;
        final AtomicBoolean failsOnce = new AtomicBoolean();

        Worker(String name, Object load) {
            this.thread = new Thread(name);
            this.load = load;
        }
    }

    public static final class WorkerSerializer extends com.esotericsoftware.kryo.Serializer<Worker> {
        @Override
        public void write(Kryo kryo, Output output, Worker worker) {
            output.writeString(worker.thread.getName());
            kryo.writeClassAndObject(output, worker.load);
            if (worker.failsOnce.getAndSet(false)) {
                throw new IllegalStateException("half written");
            }
        }

        @Override
        public Worker read(Kryo kryo, Input input, Class<? extends Worker> type) {
            return new Worker(input.readString(), kryo.readClassAndObject(input));
        }
    }

    @SuppressWarnings("unchecked")
    private <T> T send(T value) {
        return (T) serializer.deserialize(serializer.serialize(value));
    }

    @Test
    void registeredClassAndItsSubclassesTravel() {
        assertThat(send(new Worker("w", 1)).thread.getName()).isEqualTo("w");
        assertThat(this.<Worker>send(new Worker("sub", null) {}).thread.getName())
                .isEqualTo("sub");
        assertThat(send(new AtomicReference<>(new Worker("w", "x"))).get().load).isEqualTo("x");
    }

    @Test
    void whatTheSerializerHandsToKryoKeepsItsFidelityAndSharing() {
        List<Integer> load = Collections.unmodifiableList(Collections.singletonList(1));
        Two<Worker, List<Integer>> arrived = send(new Two<>(new Worker("w", load), load));
        assertThat(arrived.first().load).isSameAs(arrived.second()).isEqualTo(load);

        Worker outer = send(new Worker("outer", new Worker("inner", (Samples.Source<Integer>) () -> 7)));
        assertThat(((Samples.Source<?>) ((Worker) outer.load).load).get()).isEqualTo(7);
    }

    @Test
    void serializerThatThrowsHalfwayLeavesNothingBehindAndMayBeRetried() {
        Worker worker = new Worker("w", List.of(1));
        worker.failsOnce.set(true);
        ByteSink sink = new ByteSink();
        try (Serializer.Codec codec = serializer.codec()) {
            assertThatThrownBy(() -> codec.write(new Two<>("before", worker), sink))
                    .isInstanceOf(DispatcheryException.class)
                    .isNotInstanceOf(PermanentFailureException.class)
                    .hasMessageContainingAll(Worker.class.getName(), "half written");
            assertThat(sink.size()).isZero();

            codec.write(worker, sink);
            assertThat(((Worker) codec.read(new ByteSource(sink.toByteArray()))).load)
                    .isEqualTo(List.of(1));
        }
    }

    @Test
    void classThatTheLoaderLacksIsPassedOverAndNamedInRefusals() {
        Serializer misspelt = Serializers.with(Map.of(
                "no.Such", WorkerSerializer.class.getName(),
                "java.lang.Thread", "no.ThreadSerializer",
                "java.util.UUID", "other.Tenants"));
        assertThat(misspelt.deserialize(misspelt.serialize(new UUID(1, 2)))).isEqualTo(new UUID(1, 2));
        assertThatThrownBy(() -> misspelt.serialize(new Thread()))
                .hasMessageContainingAll("kryo.serializers", "no.Such", "no.ThreadSerializer");
    }

    @Test
    void fieldSerializerCanBeRegisteredForAClassWithNoEmptyConstructor() {
        Serializer byFields = Serializers.with(Map.of(Samples.Friend.class.getName(), FieldSerializer.class.getName()));
        assertThat(byFields.deserialize(byFields.serialize(new Samples.Friend("a"))))
                .isEqualTo(new Samples.Friend("a"));
    }

    @Test
    void badRegistrationIsRefusedAtOnce() {
        assertThatThrownBy(() -> Serializers.with(Map.of(Worker.class.getName(), "java.lang.String")))
                .hasMessageContainingAll("kryo.serializers", "java.lang.String does not extend");
    }
}
