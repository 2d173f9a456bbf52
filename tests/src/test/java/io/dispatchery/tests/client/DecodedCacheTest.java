package io.dispatchery.tests.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An executor keeps a cache's records as objects too, and no job can tell but by its speed. */
class DecodedCacheTest {
    private static final int COUNT = 50_000;

    record Name(String text) {}

    static final class Basket implements Serializable {
        long id;
        final List<String> items = new ArrayList<>();
        final List<String> sameItems = items;
        transient int scratch;
    }

    private static Dispatchery start(String managed) {
        return Dispatchery.builder().cores(2).set("memory.managed", managed).start();
    }

    @Test
    void recordsThatCannotChangeAreNotDecodedAgain() {
        try (Dispatchery cluster = start("64m")) {
            Dataset<Integer> identities = cluster.range(COUNT, 2)
                    .map(n -> new Name("name " + n))
                    .cache()
                    .map(name -> System.identityHashCode(name));

            assertThat(identities.collect()).isEqualTo(identities.collect());
        }
    }

    /** With these amounts all parts are kept, some, and none. */
    @ParameterizedTest
    @ValueSource(strings = {"64m", "6m", "1k"})
    void eachJobGetsItsOwnCopyOfRecordsThatCanChange(String managed) {
        try (Dispatchery cluster = start(managed)) {
            Basket reused = new Basket();
            Dataset<Basket> baskets = cluster.range(COUNT, 1)
                    .map(n -> {
                        reused.id = n;
                        reused.items.clear();
                        reused.items.add("item " + n);
                        reused.scratch = 7;
                        return reused;
                    })
                    .cache();
            List<String> expected = LongStream.range(0, COUNT)
                    .mapToObj(n -> (n + 1) + " [item " + n + ", more] 1")
                    .toList();
            Dataset<String> changed = baskets.map(basket -> {
                basket.items.add("more");
                return ++basket.id + " " + basket.sameItems + " " + ++basket.scratch;
            });

            assertThat(changed.collect()).isEqualTo(expected);
            assertThat(changed.take(COUNT / 2)).isEqualTo(expected.subList(0, COUNT / 2));
            // A sort wants the memory that the objects have, while they are being read.
            assertThat(changed.sorted(String::compareTo).count()).isEqualTo(COUNT);
            assertThat(changed.mapPartitions(part -> part).collect()).isEqualTo(expected);
            assertThat(changed.collect()).isEqualTo(expected);
        }
    }

    @Test
    void recordThatNeedsItsHooksIsDecodedAmongThoseThatAreKept() {
        try (Dispatchery cluster = start("64m")) {
            Dataset<Object> mixed = cluster.range(COUNT, 1)
                    .<Object>map(n -> n == COUNT / 2
                            ? new TreeSet<>(List.of("hooked"))
                            : n % 9 == 0 ? null : new Name("name " + n))
                    .cache();
            List<String> expected = LongStream.range(0, COUNT)
                    .mapToObj(n -> n == COUNT / 2 ? "[hooked]" : n % 9 == 0 ? "null" : "Name[text=name " + n + "]")
                    .toList();

            assertThat(mixed.map(record -> String.valueOf(record)).collect()).isEqualTo(expected);
            assertThat(mixed.map(record -> String.valueOf(record)).collect()).isEqualTo(expected);
        }
    }
}
