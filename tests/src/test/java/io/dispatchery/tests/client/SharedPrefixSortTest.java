package io.dispatchery.tests.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import io.dispatchery.task.shuffle.Sorting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharedPrefixSortTest {
    /** Zeros pad a prefix, and the orders of code points and of chars differ on surrogates. */
    private static final List<String> PIECES =
            List.of("", "\0", "a", "\uD83D", "\uDE00", "😀", "😁", "\uFFFF", "é", "/a-long-shared-stretch/");

    @ParameterizedTest
    @ValueSource(strings = {"64m", "1k"})
    void textsThatShareLongStretchesSortStablyInEachOrder(String managed) {
        Random random = new Random(1);
        List<Pair<String, Integer>> pairs = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) {
            StringBuilder text = new StringBuilder("https://example.com");
            random.ints(random.nextInt(7), 0, PIECES.size()).forEach(piece -> text.append(PIECES.get(piece)));
            pairs.add(new Pair<>(text.toString(), i));
        }
        List<Comparator<String>> orders = List.of(
                Comparator.naturalOrder(),
                Comparator.reverseOrder(),
                Sorting.codePointOrder(),
                Sorting.codePointOrder().reversed());
        try (Dispatchery cluster =
                Dispatchery.builder().set("memory.managed", managed).start()) {
            for (Comparator<String> order : orders) {
                assertThat(cluster.parallelize(pairs, 3)
                                .mapToPair(pair -> pair)
                                .sortByKey(order, 2)
                                .collect())
                        .isEqualTo(pairs.stream()
                                .sorted(Comparator.comparing(Pair::key, order))
                                .toList());
            }
        }
    }
}
