package io.dispatchery.core.serializer;

import static io.dispatchery.core.serializer.Serializers.send;

import io.dispatchery.api.serializer.Serializer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FidelityTest {
    static Stream<Row> rows() {
        return Stream.concat(UserValues.all(), LibraryValues.all());
    }

    @ParameterizedTest
    @MethodSource("rows")
    void valueArrivesIntact(Row row) {
        row.verify(send(row.value()));
    }

    @ParameterizedTest
    @MethodSource("rows")
    void valueArrivesIntactInAClosedFieldAndThroughAHook(Row row) {
        row.verify(send(new AtomicReference<>(row.value())).get());
        row.verify(send(new ArrayDeque<>(List.of(row.value()))).remove());
    }

    @ParameterizedTest
    @MethodSource("rows")
    void copyIsIntact(Row row) {
        try (Serializer.Codec codec = Serializers.create().codec()) {
            row.verify(codec.copy(row.value()));
        }
    }
}
