package io.dispatchery.testkit.contract;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.settings.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rules of {@link Serializer}. Extend it, and supply the provider. */
public abstract class SerializerContract extends Contract {
    private Path scratch = Path.of("");

    protected SerializerContract() {
        super(Serializer.class);
    }

    protected abstract Serializer.Provider provider();

    /** The settings that the serializer is made with. */
    protected Map<String, String> settings() {
        return Map.of();
    }

    @BeforeEach
    final void useDirectory(@TempDir Path directory) {
        scratch = directory;
    }

    private Serializer create(ClassLoader loader) {
        return provider().create(new TestContext("test", Settings.of(settings()), loader, scratch));
    }

    private Serializer create() {
        return create(getClass().getClassLoader());
    }

    @SuppressWarnings("unchecked") // A value arrives as what it was.
    private <T> T send(T value) {
        return (T) requireNonNull(create().deserialize(create().serialize(value)));
    }

    private static List<Object> ordinaryValues() {
        return List.of(
                Long.MIN_VALUE,
                -1,
                -0.0,
                true,
                "",
                "a lone \ud800 surrogate",
                new BigDecimal("0.00"),
                DayOfWeek.FRIDAY,
                new UUID(1, 2),
                Instant.ofEpochSecond(1, 2),
                new Entry("k", List.of(new Entry("inner", 1L))),
                new Entry("k", Map.of("a", Set.of(1))),
                Collections.unmodifiableList(Arrays.asList("a", null)));
    }

    @Test
    @Rule(1)
    final void ordinaryValuesArriveEqual() {
        ordinaryValues().forEach(value -> assertEquals(value, send(value)));
        assertArrayEquals(new long[] {1, -2}, send(new long[] {1, -2}));
        assertNull(create().deserialize(create().serialize(null)));
    }

    @Test
    @Rule(1)
    final void lambdaArrivesWithItsCaptures() {
        String captured = "captured".repeat(2);
        assertEquals(
                captured, send((Supplier<String> & Serializable) () -> captured).get());
    }

    @Test
    @Rule(1)
    final void sharedAndCyclicReferencesAreKept() {
        Cell cell = new Cell();
        cell.content = cell;
        List<Cell> arrived = send(List.of(cell, cell));
        assertSame(arrived.get(0), arrived.get(1));
        assertSame(arrived.get(0), arrived.get(0).content);
    }

    @Test
    @Rule(1)
    final void serializationMethodsAndComparatorsAreHonoured() {
        assertTrue(send(new Restored()).wasRestored, "readObject was not called");
        TreeSet<Integer> descending = send(new TreeSet<Integer>(Comparator.reverseOrder()));
        descending.addAll(List.of(1, 2));
        assertEquals(2, descending.first());
    }

    @Test
    @Rule(1)
    final void exceptionArrivesWithItsCauseSuppressedAndTrace() {
        Exception thrown = new IllegalStateException("outer", new IOException("cause"));
        thrown.addSuppressed(new ArithmeticException("suppressed"));
        Exception arrived = send(thrown);
        assertEquals(thrown.toString(), arrived.toString());
        assertEquals(String.valueOf(thrown.getCause()), String.valueOf(arrived.getCause()));
        assertEquals(Arrays.toString(thrown.getSuppressed()), Arrays.toString(arrived.getSuppressed()));
        assertArrayEquals(thrown.getStackTrace(), arrived.getStackTrace());
    }

    @Test
    @Rule(1)
    final void threadsDoNotDisturbEachOther() {
        Serializer serializer = create();
        IntStream.range(0, 2_000).parallel().forEach(i -> {
            Entry value = new Entry("k" + i, List.of(i));
            assertEquals(value, serializer.deserialize(serializer.serialize(value)));
        });
    }

    @Test
    @Rule(2)
    final void valueThatCannotTravelIsNamed() {
        DispatcheryException failure =
                assertThrows(DispatcheryException.class, () -> create().serialize(new Entry("k", new Thread())));
        assertTrue(String.valueOf(failure.getMessage()).contains("java.lang.Thread"), failure.getMessage());
    }

    @Test
    @Rule(3)
    final void reusedObjectIsCapturedAtEachWrite() {
        ByteSink sink = new ByteSink();
        Cell cell = new Cell();
        try (Serializer.Codec codec = create().codec()) {
            for (int i = 0; i < 3; i++) {
                cell.content = i;
                codec.write(cell, sink);
            }
            cell.content = -1;
            ByteSource source = new ByteSource(sink.toByteArray());
            for (int i = 0; i < 3; i++) {
                assertEquals(i, ((Cell) requireNonNull(codec.read(source))).content);
            }
        }
    }

    @Test
    @Rule(4)
    final void encodingsCanBeCutApartReversedAndReadByAnother() {
        List<Object> values = new ArrayList<>(ordinaryValues());
        List<byte[]> encodings = new ArrayList<>();
        ByteSink sink = new ByteSink();
        try (Serializer.Codec codec = create().codec()) {
            for (Object value : values) {
                int start = sink.size();
                codec.write(value, sink);
                encodings.add(0, Arrays.copyOfRange(sink.array(), start, sink.size()));
            }
        }
        sink.truncate(0);
        encodings.forEach(sink::write);
        Collections.reverse(values);
        byte[] joined = sink.toByteArray();
        for (ByteSource source : List.of(new ByteSource(joined), new ByteSource(new ByteArrayInputStream(joined)))) {
            try (Serializer.Codec codec = create().codec()) {
                values.forEach(value -> assertEquals(value, codec.read(source)));
            }
            assertFalse(source.hasMore(), "bytes are left over");
        }
    }

    @Test
    @Rule(5)
    final void failedWriteLeavesTheSinkAsItWas() {
        ByteSink sink = new ByteSink();
        try (Serializer.Codec codec = create().codec()) {
            codec.write("first", sink);
            byte[] before = sink.toByteArray();
            assertThrows(RuntimeException.class, () -> codec.write(List.of("x".repeat(100_000), new Thread()), sink));
            assertArrayEquals(before, sink.toByteArray());
        }
    }

    @Test
    @Rule(5)
    final void codecWorksAfterFailures() {
        Entry value = new Entry("k", List.of(new Entry("inner", 1L)));
        byte[] whole = create().serialize(value);
        try (Serializer.Codec codec = create().codec()) {
            assertThrows(RuntimeException.class, () -> codec.write(List.of(value, new Thread()), new ByteSink()));
            assertThrows(RuntimeException.class, () -> codec.read(new ByteSource(whole, 0, whole.length - 1)));
            ByteSink sink = new ByteSink();
            codec.write(value, sink);
            assertEquals(value, create().deserialize(sink.toByteArray()));
            assertEquals(value, codec.read(new ByteSource(whole)));
        }
    }

    @Test
    @Rule(6)
    final void classesComeFromTheLoaderOfTheContext() throws IOException {
        ClassLoader loader = new OwnCopy(Cell.class);
        List<?> arrived = (List<?>) create(loader).deserialize(create().serialize(List.of(new Cell())));
        assertSame(loader, requireNonNull(arrived).get(0).getClass().getClassLoader());
    }

    @Test
    @Rule(7)
    final void copiesShareNothingThatCanChange() {
        Serializer serializer = create();
        Entry original = new Entry("k", List.of(new int[] {0}));
        Supplier<Object> copies = serializer.copies(serializer.serialize(original));
        try (Serializer.Codec codec = serializer.codec()) {
            for (Object copy :
                    Arrays.asList(codec.copy(original), copies.get(), copies.get(), copies.get(), original)) {
                int[] counter = (int[]) ((List<?>) ((Entry) copy).value()).get(0);
                assertEquals(0, counter[0]++, "a change to one copy shows in another");
            }
        }
    }

    @Test
    @Rule(8)
    final void encodingsOfBatchesCanBeMixedOnceTheirHeadersAreRead() {
        List<Object> values = new ArrayList<>(ordinaryValues());
        List<byte[]> encodings = new ArrayList<>();
        Serializer reader = create();
        for (List<Object> half : List.of(values.subList(0, 8), values.subList(8, values.size()))) {
            try (Serializer.Codec codec = create().codec();
                    Serializer.Codec headerReader = reader.codec()) {
                Serializer.Batch batch = codec.batch();
                for (Object value : half) {
                    ByteSink sink = new ByteSink();
                    batch.write(value, sink);
                    encodings.add(0, sink.toByteArray());
                }
                headerReader.readHeader(batch.header());
            }
        }
        Collections.reverse(values);
        assertEquals(values, encodings.stream().map(reader::deserialize).toList());
    }

    private record Entry(String key, Object value) implements Serializable {}

    private static final class Cell implements Serializable {
        private static final long serialVersionUID = 1;

        @Nullable
        Object content;
    }

    private static final class Restored implements Serializable {
        private static final long serialVersionUID = 1;

        transient boolean wasRestored;

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            wasRestored = true;
        }
    }

    /** A loader with its own definition of one class. */
    private static final class OwnCopy extends ClassLoader {
        OwnCopy(Class<?> type) throws IOException {
            super(type.getClassLoader());
            String file = "/" + type.getName().replace('.', '/') + ".class";
            try (InputStream in = requireNonNull(type.getResourceAsStream(file))) {
                byte[] bytes = in.readAllBytes();
                defineClass(type.getName(), bytes, 0, bytes.length);
            }
        }
    }
}
