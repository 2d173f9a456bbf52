package io.dispatchery.tests.kinds;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.LongAccumulator;
import io.dispatchery.task.shuffle.ShuffleMapTask;
import io.dispatchery.task.shuffle.spill.SegmentBuffer;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.util.List;
import org.junit.jupiter.api.Test;

/** One stage feeds two others, and one job ends with both. */
class SeveralOutputsTest {
    private static final int COUNT = 200_000;

    @Test
    void eachLastStageRunsOnceOnItsOwnOutput() throws Exception {
        try (Dispatchery cluster =
                Dispatchery.builder().set("memory.managed", "1m").start()) {
            LongAccumulator splits = cluster.longAccumulator("splits");
            LongAccumulator evens = cluster.longAccumulator("evens");
            LongAccumulator odds = cluster.longAccumulator("odds");
            Stage split = stage(cluster, 2, (context, serializer) -> {
                splits.add(1);
                SegmentBuffer output = new SegmentBuffer(new Workspace(context, serializer), 2);
                for (int number = 0; number < COUNT; number++) {
                    ByteSink record = output.startRecord(number % 2);
                    record.writeString(Integer.toString(number));
                    output.endRecord(record);
                }
                output.finish(new byte[0]);
            });
            Stage sumEvens = sum(cluster, split, 0, evens);
            Stage sumOdds = sum(cluster, split, 1, odds);

            cluster.driver()
                    .submit(JobSpec.of(Stage.allOf(List.of(sumEvens, sumOdds))))
                    .get();

            assertThat(splits.value()).isEqualTo(2);
            assertThat(evens.value()).isEqualTo(2 * 9_999_900_000L);
            assertThat(odds.value()).isEqualTo(2 * 10_000_000_000L);
        }
    }

    private static Stage sum(Dispatchery cluster, Stage input, int segment, LongAccumulator total) {
        return stage(cluster, 1, (context, serializer) -> {
                    for (ByteSource records = new ByteSource(context.input(0).read(segment)); records.hasMore(); ) {
                        total.add(Long.parseLong(new ByteSource(records.readBytes()).readString()));
                    }
                })
                .withInputs(List.of(Stage.Input.allToAll(input)));
    }

    private static Stage stage(Dispatchery cluster, int partitions, ShuffleMapTask.Body body) {
        return Stage.of(
                ShuffleMapTask.KIND,
                ShuffleMapTask.payload(body, cluster.driver().serializer()),
                partitions);
    }
}
