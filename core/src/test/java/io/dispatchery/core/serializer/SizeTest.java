package io.dispatchery.core.serializer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.serializer.Serializer;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One unusual field costs its own bytes, and does not change the form of the rest. */
class SizeTest {
    private final Serializer serializer = Serializers.create();

    record Sale(long id, String shop, Object extra) {}

    static Stream<Object> extras() {
        return Stream.of(
                new LinkedHashMap<>(Map.of("a", 1)),
                Arrays.asList("a", "b"),
                new TreeMap<>(Map.of("a", 1)),
                Date.from(java.time.Instant.EPOCH),
                OffsetDateTime.MAX,
                ZonedDateTime.of(2024, 3, 1, 0, 0, 0, 0, ZoneId.of("UTC")),
                Samples.Derived.class,
                new Samples.Derived(),
                new Samples.Hooked(),
                new Samples.Proxied(1));
    }

    @ParameterizedTest
    @MethodSource("extras")
    void recordInABatchNamesNoClass(Object extra) {
        Serializer.Batch batch = serializer.codec().batch();
        ByteSink sink = new ByteSink();
        batch.write(new Sale(1, "shop", extra), sink);
        assertThat(sink.size()).isLessThanOrEqualTo(48);

        Serializer reader = Serializers.create();
        assertThatThrownBy(() -> reader.deserialize(sink.toByteArray())).hasMessageContaining("header");
        reader.codec().readHeader(batch.header());
        assertThat(((Sale) reader.deserialize(sink.toByteArray())).extra()).hasSameClassAs(extra);
    }

    @Test
    void bytesDependOnNeitherTheSerializerNorWhatItWroteBefore() {
        List<Object> values = new ArrayList<>(extras().toList());
        List<Map<Object, String>> encodings = new ArrayList<>();
        for (int run = 0; run < 2; run++) {
            Serializer.Batch batch = Serializers.create().codec().batch();
            Map<Object, String> byValue = new HashMap<>();
            for (Object value : values) {
                ByteSink sink = new ByteSink();
                batch.write(value, sink);
                byValue.put(value.getClass(), Arrays.toString(sink.toByteArray()));
            }
            byValue.put("header", Arrays.toString(batch.header()));
            encodings.add(byValue);
            Collections.reverse(values);
        }
        assertThat(encodings.get(0)).isEqualTo(encodings.get(1));
    }
}
