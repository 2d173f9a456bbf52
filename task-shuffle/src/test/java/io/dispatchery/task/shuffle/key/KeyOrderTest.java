package io.dispatchery.task.shuffle.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyOrderTest {
    private static final List<String> UNITS =
            List.of("\0", "a", "b", "\u007f", "\u0080", "é", "\u07ff", "\u0800", "\ue000", "\uffff", "😀", "😁");

    @Test
    void codePointOrderIsThatOfUtf8Bytes() {
        List<String> texts = texts();
        for (String first : texts) {
            for (String second : texts) {
                assertThat(Integer.signum(KeyOrder.CODE_POINTS.compare(first, second)))
                        .isEqualTo(
                                Integer.signum(Arrays.compareUnsigned(first.getBytes(UTF_8), second.getBytes(UTF_8))));
            }
        }
    }

    @Test
    void prefixesOfTextAgreeWithEachOrder() {
        assertPrefixesAgree(Comparator.naturalOrder(), texts());
        assertPrefixesAgree(KeyOrder.CODE_POINTS, texts());
    }

    @Test
    void prefixesNearAnyTextAgreeWithEachOrder() {
        List<String> texts = new ArrayList<>(texts().subList(0, 60));
        texts.addAll(List.of("\uD83D", "\uD83Da", "\uD83D\uFFFF", "\uD83D😀", "😀", "😁", "\uDE00"));
        for (int length = 509; length < 514; length++) {
            for (String end : List.of("", "a", "c", "\uD83D", "\uFFFF", "😀", "😁")) {
                texts.add("b".repeat(length) + end);
            }
        }
        texts.add(null);
        for (Comparator<String> comparator :
                List.of(Comparator.<String>naturalOrder(), KeyOrder.CODE_POINTS, KeyOrder.CODE_POINTS.reversed())) {
            KeyOrder order = new KeyOrder(comparator);
            texts.sort(order);
            for (String reference : texts.stream().filter(Objects::nonNull).toList()) {
                assertThat(texts.stream()
                                .mapToLong(order.prefixesNear(reference))
                                .toArray())
                        .isSorted();
            }
        }
    }

    @Test
    void prefixesNearATextTellApartThoseThatStartAsItDoes() {
        String start = "https://www.example.com/catalogue/items/";
        ToLongFunction<Object> prefixes = new KeyOrder(Comparator.naturalOrder()).prefixesNear(start + 5_000);

        assertThat(IntStream.range(0, 10_000)
                        .mapToLong(i -> prefixes.applyAsLong(start + i))
                        .distinct()
                        .count())
                .isEqualTo(10_000);
    }

    @Test
    void prefixesOfNumbersAgreeWithTheirOrder() {
        assertPrefixesAgree(Comparator.naturalOrder(), List.of(Long.MIN_VALUE, -1L, 0L, 1L, Long.MAX_VALUE));
        assertPrefixesAgree(Comparator.naturalOrder(), List.of(Integer.MIN_VALUE, -1, 0, Integer.MAX_VALUE));
        assertPrefixesAgree(
                Comparator.naturalOrder(), List.of(Double.NEGATIVE_INFINITY, -2.0, -0.0, 0.0, 1e-300, Double.NaN));
        assertPrefixesAgree(Comparator.naturalOrder(), List.of(-1f, -0f, 0f, Float.MAX_VALUE, Float.NaN));
        assertPrefixesAgree(Comparator.naturalOrder(), List.of(new UUID(-1, 0), new UUID(0, -1), new UUID(0, 1)));
        assertPrefixesAgree(Comparator.naturalOrder(), List.of(Instant.MIN, Instant.EPOCH, Instant.ofEpochMilli(1)));
    }

    @Test
    void keysWithNoCommonOrderAreRefusedByClass() {
        KeyOrder order = new KeyOrder(Comparator.naturalOrder());
        order.requireComparable(1L);

        assertThatThrownBy(() -> order.requireComparable("one"))
                .hasMessageContainingAll("java.lang.Long", "java.lang.String", "comparator");
    }

    private static <T> void assertPrefixesAgree(Comparator<T> forward, List<T> keys) {
        List<T> withNull = new ArrayList<>(keys);
        withNull.add(null);
        for (Comparator<T> comparator : List.of(forward, forward.reversed())) {
            KeyOrder order = new KeyOrder(comparator);
            assertThat(keys.stream().map(order::prefix).distinct()).hasSizeGreaterThan(1);
            for (T first : withNull) {
                for (T second : withNull) {
                    int byPrefix = Long.compare(order.prefix(first), order.prefix(second));
                    if (byPrefix != 0 || (order.isSettledByPrefix(first) && order.isSettledByPrefix(second))) {
                        assertThat(byPrefix).isEqualTo(Integer.signum(order.compare(first, second)));
                    }
                }
            }
        }
    }

    private static List<String> texts() {
        Random random = new Random(1);
        return Stream.generate(() -> random.ints(random.nextInt(10), 0, UNITS.size())
                        .mapToObj(UNITS::get)
                        .collect(Collectors.joining()))
                .limit(200)
                .toList();
    }
}
