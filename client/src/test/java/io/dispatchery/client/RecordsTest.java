package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.serializer.Serializer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecordsTest {
    record Sale(long id) {}

    record Refund(Sale sale) {}

    @Test
    void streamDoesNotNameAClassForEachRecord() {
        List<Object> records = new ArrayList<>();
        for (long id = 0; id < 1_000; id++) {
            records.add(id % 2 == 0 ? new Sale(id) : new Pair<>("key", new Refund(new Sale(id))));
        }
        try (Dispatchery writing = Dispatchery.builder().backend("local").start();
                Dispatchery reading = Dispatchery.builder().backend("local").start()) {
            ByteSink sink = new ByteSink();
            Records.Writer writer = new Records.Writer(codecOf(writing.driver()));
            records.forEach(record -> writer.write(record, sink));
            assertThat(new String(sink.toByteArray(), StandardCharsets.ISO_8859_1))
                    .containsOnlyOnce(Refund.class.getName());

            Serializer.Codec codec = codecOf(reading.driver());
            ByteSource source = new ByteSource(sink.toByteArray());
            records.forEach(
                    record -> assertThat(Records.<Object>read(codec, source)).isEqualTo(record));
        }
    }

    private static Serializer.Codec codecOf(Driver driver) {
        return driver.serializer().codec();
    }
}
