package io.dispatchery.tests.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import io.dispatchery.client.PairDataset;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.client.function.SerializableSupplier;
import io.dispatchery.tests.support.Processes;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Results whose first values are small, and whose last ones add up to twice the executor's heap. */
@Tag("large")
class GrowingAggregatesTest {
    private static final long LATE_CHARACTERS = 96_000_000;

    private static Dispatchery cluster;

    @BeforeAll
    static void start() {
        cluster = Processes.builder(1)
                .set("executor.memory", "48m")
                .set("task.failures", "1")
                .start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    /** Gives each key so many short strings, and then so many long ones. Every string of a key is distinct. */
    private record Input(int keys, int early, int late) implements Serializable {
        PairDataset<Long, Long> rounds(int partitions) {
            return cluster.range((long) keys * (early + late), partitions)
                    .mapToPair(i -> new Pair<>(i % keys, i / keys));
        }

        PairDataset<Long, String> strings(int partitions) {
            return rounds(partitions).mapValues(this::text);
        }

        String text(long round) {
            String number = Long.toString(1_000_000 + round);
            return round < early ? number : number + "x".repeat((int) (LATE_CHARACTERS / keys / late));
        }

        long characters() {
            return LATE_CHARACTERS + 7L * keys * (early + late);
        }
    }

    private static <R> long total(PairDataset<Long, R> results, SerializableFunction<R, Long> size) {
        return results.map(pair -> size.apply(pair.value())).reduce(Long::sum);
    }

    private static long characters(Collection<String> strings) {
        return strings.stream().mapToLong(String::length).sum();
    }

    private static <C extends Collection<String>> C add(C strings, String next) {
        strings.add(next);
        return strings;
    }

    private static <C extends Collection<String>> C merge(C earlier, C later) {
        earlier.addAll(later);
        return earlier;
    }

    @ParameterizedTest
    @CsvSource({
        "list, 50, 1030, 400, 1",
        "list, 50, 1030, 400, 200",
        "list, 1000, 8, 1, 1",
        "set, 50, 260, 100, 1",
        "deque, 50, 260, 4, 1"
    })
    void collectionsSpill(String kind, int keys, int early, int late, int maps) {
        Input input = new Input(keys, early, late);
        SerializableSupplier<Collection<String>> empty = () -> switch (kind) {
            case "list" -> new ArrayList<>();
            case "set" -> new LinkedHashSet<>();
            default -> new ArrayDeque<>();
        };

        var results =
                input.strings(maps).aggregateByKey(empty, GrowingAggregatesTest::add, GrowingAggregatesTest::merge, 1);

        assertThat(total(results, GrowingAggregatesTest::characters)).isEqualTo(input.characters());
    }

    @Test
    void stringBuildersSpill() {
        Input input = new Input(100, 1030, 100);

        var results = input.strings(1)
                .<StringBuilder>aggregateByKey(
                        StringBuilder::new, (text, next) -> text.append(next), (text, more) -> text.append(more), 1);

        assertThat(total(results, text -> (long) text.length())).isEqualTo(input.characters());
    }

    @Test
    void reducedStringsSpill() {
        Input input = new Input(2000, 32, 4);

        assertThat(total(input.strings(1).reduceByKey(String::concat, 1), text -> (long) text.length()))
                .isEqualTo(input.characters());
    }

    @Test
    void mapsSpill() {
        Input input = new Input(50, 260, 100);

        var results = input.strings(1)
                .<TreeMap<String, String>>aggregateByKey(
                        TreeMap::new,
                        (map, next) -> {
                            map.put(next.substring(0, 7), next);
                            return map;
                        },
                        (map, more) -> {
                            map.putAll(more);
                            return map;
                        },
                        1);

        assertThat(total(results, map -> characters(map.values()))).isEqualTo(input.characters());
    }

    private record Visits(List<String> pages) implements Serializable {}

    @Test
    void listInAnObjectSpillsThoughItsFunctionMakesMuchOfSmallValues() {
        Input input = new Input(50, 520, 200);

        var results = input.rounds(1)
                .<Visits>aggregateByKey(
                        () -> new Visits(new ArrayList<>()),
                        (visits, round) -> new Visits(add(visits.pages(), input.text(round))),
                        (visits, more) -> new Visits(merge(visits.pages(), more.pages())),
                        1);

        assertThat(total(results, visits -> characters(visits.pages()))).isEqualTo(input.characters());
    }
}
