package io.dispatchery.tests.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import io.dispatchery.tests.support.Processes;
import java.util.Iterator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("large")
class LargeStreamTest {
    private static final int RECORDS = 400_000;

    @Test
    void partitionsLargerThanEveryHeapAreCheckpointedAndStreamed() throws Exception {
        Processes.runInHeap("64m", LargeStreamTest.class);
    }

    public static void main(String[] args) {
        try (Dispatchery cluster =
                Processes.builder(2).set("executor.memory", "128m").start()) {
            Dataset<Pair<Long, byte[]>> large = cluster.range(RECORDS, 3).map(n -> new Pair<>(n, new byte[1000]));
            long next = 0;
            for (Iterator<Pair<Long, byte[]>> records =
                            large.checkpoint().stream().iterator();
                    records.hasNext();
                    next++) {
                if (records.next().key() != next) {
                    throw new AssertionError("record " + next + " is out of place");
                }
            }
            assertThat(next).isEqualTo(RECORDS);
        }
    }
}
