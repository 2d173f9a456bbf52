package io.dispatchery.tests.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import io.dispatchery.task.shuffle.PairReader;
import io.dispatchery.task.shuffle.PairWriter;
import io.dispatchery.task.shuffle.Shuffle;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A shuffle needs nothing but public types. */
class OwnShuffleTest {
    /** Sends every record to every partition. */
    record Replicating(int partitions) implements Shuffle<Long, String, String> {
        @Override
        public PairWriter<Long, String> writer(TaskContext context, Serializer serializer) {
            ByteSink records = new ByteSink();
            return new PairWriter<>() {
                @Override
                public void write(Long key, String value) {
                    records.writeLong(key);
                    records.writeString(value);
                }

                @Override
                public void finish() throws IOException {
                    for (int partition = 0; partition < partitions; partition++) {
                        context.output().segment(partition).write(records.toByteArray());
                    }
                }
            };
        }

        @Override
        public PairReader<Long, String> reader(TaskContext context, Serializer serializer, InputStream segment) {
            ByteSource records = new ByteSource(segment);
            return new PairReader<>() {
                @Override
                public boolean next() {
                    return records.hasMore() && found(records.readLong(), records.readString());
                }
            };
        }
    }

    @Test
    void ownShuffleRunsAndLaterStepsDoNotRelyOnWhereItPutsKeys() {
        try (Dispatchery cluster = Dispatchery.builder().start()) {
            List<Pair<Long, String>> joined = cluster.range(2, 2)
                    .mapToPair(n -> new Pair<>(n, "v" + n))
                    .shuffle(new Replicating(3))
                    .reduceByKey(String::concat)
                    .collect();

            assertThat(joined).containsExactlyInAnyOrder(new Pair<>(0L, "v0v0v0"), new Pair<>(1L, "v1v1v1"));
        }
    }
}
