package io.dispatchery.core.serializer.jdk;

import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.DefaultSerializers;
import com.esotericsoftware.kryo.serializers.OptionalSerializers;
import com.esotericsoftware.kryo.serializers.TimeSerializers;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import org.jspecify.annotations.Nullable;

/**
 * A value class of the JDK that one of Kryo's serializers writes. These hold no other object, so they run with no {@code
 * Kryo} instance, which would take long to load and print a warning from Java 24 on.
 */
final class KryoShape extends Shape {
    private final Serializer<Object> serializer;

    @SuppressWarnings("unchecked") // The serializer is given only objects of its class.
    private KryoShape(Class<?> type, Descriptor descriptor) {
        super(type.getName(), type, descriptor, Identity.AFTER_CONTENTS);
        serializer = (Serializer<Object>) serializerFor(type.getName());
    }

    static Shape of(Class<?> type, Descriptor descriptor) {
        try {
            return new KryoShape(type, descriptor);
        } catch (NoClassDefFoundError e) {
            throw new DispatcheryException(
                    "cannot read " + type.getName() + ": " + e + "; start this JVM with --add-modules java.sql", e);
        }
    }

    /** The result is declared as an object so that the JVM's verifier does not load every one of these classes. */
    private static Object serializerFor(String name) {
        return switch (name) {
            case "java.math.BigInteger" -> new DefaultSerializers.BigIntegerSerializer();
            case "java.math.BigDecimal" -> new DefaultSerializers.BigDecimalSerializer();
            case "java.util.UUID" -> new DefaultSerializers.UUIDSerializer();
            case "java.util.BitSet" -> new DefaultSerializers.BitSetSerializer();
            case "java.util.Currency" -> new DefaultSerializers.CurrencySerializer();
            case "java.util.OptionalInt" -> new OptionalSerializers.OptionalIntSerializer();
            case "java.util.OptionalLong" -> new OptionalSerializers.OptionalLongSerializer();
            case "java.util.OptionalDouble" -> new OptionalSerializers.OptionalDoubleSerializer();
            case "java.net.URI" -> new DefaultSerializers.URISerializer();
            case "java.nio.charset.Charset" -> new DefaultSerializers.CharsetSerializer();
            case "java.lang.StringBuilder" -> new DefaultSerializers.StringBuilderSerializer();
            case "java.lang.StringBuffer" -> new DefaultSerializers.StringBufferSerializer();
            case "java.util.concurrent.atomic.AtomicBoolean" -> new DefaultSerializers.AtomicBooleanSerializer();
            case "java.util.concurrent.atomic.AtomicInteger" -> new DefaultSerializers.AtomicIntegerSerializer();
            case "java.util.concurrent.atomic.AtomicLong" -> new DefaultSerializers.AtomicLongSerializer();
            case "java.util.Date", "java.sql.Date", "java.sql.Time" -> new DefaultSerializers.DateSerializer();
            case "java.sql.Timestamp" -> new DefaultSerializers.TimestampSerializer();
            case "java.time.Duration" -> new TimeSerializers.DurationSerializer();
            case "java.time.Instant" -> new TimeSerializers.InstantSerializer();
            case "java.time.LocalDate" -> new TimeSerializers.LocalDateSerializer();
            case "java.time.LocalTime" -> new TimeSerializers.LocalTimeSerializer();
            case "java.time.LocalDateTime" -> new TimeSerializers.LocalDateTimeSerializer();
            case "java.time.OffsetTime" -> new TimeSerializers.OffsetTimeSerializer();
            case "java.time.OffsetDateTime" -> new TimeSerializers.OffsetDateTimeSerializer();
            case "java.time.ZoneOffset" -> new TimeSerializers.ZoneOffsetSerializer();
            case "java.time.Year" -> new TimeSerializers.YearSerializer();
            case "java.time.YearMonth" -> new TimeSerializers.YearMonthSerializer();
            case "java.time.MonthDay" -> new TimeSerializers.MonthDaySerializer();
            case "java.time.Period" -> new TimeSerializers.PeriodSerializer();
            default -> throw new IllegalArgumentException("no serializer of Kryo's is chosen for " + name);
        };
    }

    @Override
    public void write(Object value, GraphWriter out) {
        Output output = new Output(32, -1);
        serializer.write(null, output, value);
        out.sink().writeBytes(output.getBuffer(), 0, output.position());
    }

    @Override
    public Object read(GraphReader in) {
        return serializer.read(null, new Input(in.source().readBytes()), type);
    }

    @Override
    public Object @Nullable [] frozenParts(Object value) {
        return serializer.isImmutable() ? NO_PARTS : null;
    }
}
