package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.JobFailedException;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Results of several megabytes, which the driver decodes on several threads. */
class LargeCollectTest extends OnLocalCluster {
    private static final int COUNT = 6_000;

    static final class Page implements Serializable {
        final long number;
        final boolean readable;
        final byte[] content = new byte[1_000];
        transient ClassLoader readWith;

        Page(long number, boolean readable) {
            this.number = number;
            this.readable = readable;
        }

        private void readObject(ObjectInputStream input) throws IOException, ClassNotFoundException {
            input.defaultReadObject();
            readWith = Thread.currentThread().getContextClassLoader();
            if (!readable) {
                throw new InvalidObjectException("page " + number + " is torn");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 7, 500})
    void recordsKeepTheirOrderAmongEmptyPartitions(int partitions) {
        List<Page> pages = cluster.range(3 * COUNT, partitions)
                .filter(number -> number / COUNT == 1)
                .map(number -> new Page(number, true))
                .collect();

        assertThat(pages.stream().mapToLong(page -> page.number).toArray())
                .isEqualTo(LongStream.range(COUNT, 2 * COUNT).toArray());
    }

    @Test
    void everyRecordIsReadWithOneContextClassLoader() {
        List<Page> pages =
                cluster.range(COUNT, 4).map(number -> new Page(number, true)).collect();

        assertThat(pages.stream().map(page -> page.readWith).distinct()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, COUNT - 1})
    void recordThatCannotBeReadFailsTheJob(long torn) {
        Dataset<Page> pages = cluster.range(COUNT, 4).map(number -> new Page(number, number != torn));

        assertThatThrownBy(pages::collect)
                .isInstanceOf(JobFailedException.class)
                .hasMessageContaining("page " + torn + " is torn");
    }
}
