package io.dispatchery.core.serializer.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.core.serializer.Serializers;
import java.time.DayOfWeek;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** These are the bytes that a JDK would write whose classes differ from this one's. */
class OtherJdkTest {
    private final ByteSink sink = new ByteSink();

    private void start(String layout, String... names) {
        sink.write(Tag.NEW_SHAPE);
        sink.writeBytes(Descriptor.of(Descriptor.Kind.CLASS, layout, List.of(names)).bytes);
    }

    private void writeFields(Object... values) {
        sink.write(Tag.FIELDS);
        for (Object value : values) {
            Scalars.write(value, sink);
        }
        sink.write(Tag.END);
    }

    private Object read() {
        return Serializers.create().deserialize(sink.toByteArray());
    }

    @Test
    void fieldsAndSuperclassesAreMatchedByName() {
        start("hooked ", AtomicReference.class.getName(), "NewBase,value", "AtomicReference,added,value");
        writeFields("of the superclass");
        writeFields(1L, "kept");
        assertThat(((AtomicReference<?>) read()).get()).isEqualTo("kept");
    }

    @Test
    void enumConstantIsFoundByName() {
        start("", DayOfWeek.class.getName());
        int named = sink.size();
        sink.writeString("FRIDAY");
        assertThat(read()).isSameAs(DayOfWeek.FRIDAY);

        sink.truncate(named);
        sink.writeString("LEAPDAY");
        assertThatThrownBy(this::read).hasMessageContainingAll("DayOfWeek.LEAPDAY", "version of Java");
    }
}
