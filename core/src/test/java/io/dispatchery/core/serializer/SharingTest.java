package io.dispatchery.core.serializer;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.core.serializer.Samples.Source;
import io.dispatchery.core.serializer.Samples.Two;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SharingTest {
    private final Serializer serializer = Serializers.create();

    private static Object capturing(Object captured) {
        return new Two<>("closure", List.of((Source<Object>) () -> captured));
    }

    static Stream<Object> immutable() {
        return Stream.of(
                1_000L,
                "text",
                Samples.Operation.PLUS,
                new Samples.Outer(1),
                capturing(Map.of("k", Optional.of(BigDecimal.TEN))));
    }

    static Stream<Object> mutable() {
        return Stream.of(
                new long[1],
                new Samples.Box(1),
                new Samples.Initialized(),
                capturing(new byte[0]),
                capturing(new String[] {"a"}),
                capturing(new ArrayList<>()),
                capturing(Optional.of(new AtomicLong())));
    }

    @ParameterizedTest
    @MethodSource("immutable")
    void whatCannotChangeIsShared(Object value) {
        Supplier<Object> copies = serializer.copies(serializer.serialize(value));
        assertThat(copies.get()).isSameAs(copies.get());
        assertThat(serializer.codec().copy(value)).isSameAs(value);
    }

    @ParameterizedTest
    @MethodSource("mutable")
    void whatCanChangeIsCopied(Object value) {
        Supplier<Object> copies = serializer.copies(serializer.serialize(value));
        assertThat(copies.get()).isNotSameAs(copies.get());
        assertThat(serializer.codec().copy(value)).isNotSameAs(value);
    }

    @Test
    void laterStagesShareOnlyAnEqualValueThatCannotChange() {
        Object one = serializer.copies(serializer.serialize(List.of("one"))).get();
        byte[] box = serializer.serialize(new Samples.Box(1));

        assertThat(serializer.copies(serializer.serialize(List.of("one"))).get())
                .isSameAs(one);
        assertThat(serializer.copies(serializer.serialize(List.of("two"))).get())
                .isEqualTo(List.of("two"));
        assertThat(serializer.copies(box).get())
                .isNotSameAs(serializer.copies(box).get());
    }

    @Test
    void stackedDiamondsTakeLinearTimeAndSpace() {
        Object top = "bottom";
        for (int i = 0; i < 80; i++) {
            top = new Two<>(top, top);
        }
        assertThat(serializer.serialize(top)).hasSizeLessThan(1_000);
        assertThat(serializer.codec().copy(top) == top).isTrue();
    }

    @Test
    void longStringIsWrittenOnce() {
        List<String> repeated = new ArrayList<>(Collections.nCopies(1_000, "x".repeat(10_000)));
        assertThat(serializer.serialize(repeated)).hasSizeLessThan(13_000);
        assertThat(Serializers.send(repeated)).isEqualTo(repeated);
    }
}
