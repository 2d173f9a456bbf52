package io.dispatchery.task.shuffle.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.task.shuffle.PlainSerializer;
import java.io.Serializable;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("JavaUtilDate") // A date is a key like any other.
class ContentKeysTest {
    private final ContentKeys keys = new ContentKeys(new PlainSerializer());

    /** Keys of one row are the same, and keys of different rows are not. */
    private static List<List<Object>> rows() {
        return List.of(
                Arrays.asList(null, null),
                List.of(1L),
                List.of(1),
                List.of("1", String.valueOf(1)),
                List.of(Double.NaN, Math.sqrt(-1)),
                List.of(0.0),
                List.of(-0.0),
                List.of(DayOfWeek.MONDAY),
                List.of("MONDAY"),
                List.of(new byte[] {1}, new byte[] {1}),
                List.of(new int[] {1}, new int[] {1}),
                List.of(new double[] {1}, new double[] {1}),
                List.of((Object) new String[] {"1"}, new Object[] {"1"}),
                List.of(List.of(1, 2), new ArrayList<>(List.of(1, 2)), new ArrayDeque<>(List.of(1, 2))),
                List.of(List.of(2, 1)),
                List.of(Set.of(1, 2), new LinkedHashSet<>(List.of(2, 1)), new TreeSet<>(List.of(1, 2))),
                List.of(new PriorityQueue<>(List.of(1, 2, 3)), new PriorityQueue<>(List.of(1, 3, 2))),
                List.of(Set.of(new int[] {1}, new int[] {2}), Set.of(new int[] {2}, new int[] {1})),
                List.of(Set.of(new int[] {1}, new int[] {1}.clone())),
                List.of(Map.of("a", new int[] {1}), new TreeMap<>(Map.of("a", new int[] {1}))),
                List.of(Map.of("a", new int[] {2})),
                List.of(Optional.empty()),
                List.of(Optional.of(new long[] {1}), Optional.of(new long[] {1})),
                List.of(new Box(List.of(new Box(new int[] {1}))), new Box(List.of(new Box(new int[] {1})))),
                List.of(new Box(null), new Box(null)),
                List.of(new Name("ann"), new Name("ANN")),
                List.of(new Name("kiss"), new Name("\u212Aı\u017FS")),
                List.of(new Box(new Name("ann")), new Box(new Name("ANN"))),
                List.of(new Holder(List.of("a")), new Holder(new ArrayList<>(List.of("a")))),
                List.of(new Holder(DayOfWeek.MONDAY), new Holder(DayOfWeek.MONDAY)),
                List.of(new Holder(DayOfWeek.FRIDAY)),
                List.of(new Holder(new int[] {1}), new Holder(new int[] {1})),
                List.of(new Date(1), new Stamp(1)),
                List.of(SampleKeys.Singleton.INSTANCE),
                List.of(LocalDate.of(2020, 1, 1), LocalDate.ofYearDay(2020, 1)),
                List.of(new UUID(1, 2), new UUID(1, 2)),
                List.of(String.class));
    }

    @Test
    void keysAreTheSameExactlyIfTheirContentIs() {
        List<List<Object>> rows = rows();
        for (int row = 0; row < rows.size(); row++) {
            for (int other = 0; other < rows.size(); other++) {
                for (Object first : rows.get(row)) {
                    for (Object second : rows.get(other)) {
                        assertThat(keys.equal(first, second))
                                .as("rows %d and %d", row, other)
                                .isEqualTo(row == other);
                        if (row == other) {
                            assertThat(keys.hash(first)).isEqualTo(keys.hash(second));
                        }
                    }
                }
            }
        }
    }

    @Test
    void numbersComeBackFromTheirHashes() {
        new Random(1).longs(1000).forEach(number -> {
            assertThat(ContentKeys.keyOf(keys.hash(number), Long.class)).isEqualTo(number);
            assertThat(ContentKeys.keyOf(keys.hash((int) number), Integer.class))
                    .isEqualTo((int) number);
        });
    }

    @Test
    void enumHashesAsItsName() {
        assertThat(keys.hash(DayOfWeek.MONDAY)).isEqualTo(keys.hash("MONDAY"));
    }

    @Test
    void localeHashesAsItsNameSinceItsHashCodeDiffersBetweenVersionsOfJava() {
        assertThat(keys.hash(Locale.GERMANY)).isEqualTo(keys.hash("de_DE"));
    }

    @Test
    void hashCodeThatTheJdkMayChangeIsReportedOnlyIfItWasUsed() {
        keys.hash(new Box(List.of(1.5, "text", DayOfWeek.MONDAY)));
        assertThat(keys.hashings()).isEmpty();

        keys.hash(new Box(LocalDate.of(2020, 1, 1)));
        assertThat(keys.hashings()).containsOnlyKeys("java.time.LocalDate");

        keys.hash(new SampleKeys.UnorderedPair(1, 0));
        assertThat(keys.hashings()).containsKeys("java.util.UUID", SampleKeys.UnorderedPair.class.getName());
    }

    @Test
    void keysThatMightHashDifferentlyElsewhereAreRefusedByClass() {
        assertRefused(new Object(), Object.class, "no equals");
        assertRefused(new Box(List.of(new StringBuilder())), StringBuilder.class, "no equals");
        assertRefused(new OnlyEquals(), OnlyEquals.class, "no hashCode");
        assertRefused(new Holder(new Object()), Object.class, "no equals");
        assertRefused(new HashesItsArray(new int[] {1}), HashesItsArray.class, "a copy of it has another hashCode");
    }

    @Test
    void keyThatContainsItselfIsRefused() {
        List<Object> loop = new ArrayList<>();
        loop.add(loop);

        assertRefused(loop, ArrayList.class, "contains itself");
    }

    @Test
    void shortWordsDoNotCollide() {
        assertThat(IntStream.range(0, 300_000)
                        .mapToLong(number -> keys.hash(Integer.toString(number, 36)))
                        .distinct()
                        .count())
                .isEqualTo(300_000);
    }

    @Test
    void longerTextsThatDifferInAFewPlacesDoNotCollide() {
        assertThat(IntStream.range(0, 1 << 20)
                        .mapToLong(bits -> keys.hash("id: " + (char) (' ' + (bits & 63)) + "--" + (char) (bits >> 6 & 7)
                                + (char) (' ' + (bits >> 9 & 31)) + "-" + (char) (bits >> 14) + "-"
                                + "\0".repeat(bits % 3)))
                        .distinct()
                        .count())
                .isEqualTo(1 << 20);
    }

    private void assertRefused(Object key, Class<?> named, String reason) {
        assertThatThrownBy(() -> keys.hash(key))
                .isInstanceOf(PermanentFailureException.class)
                .hasMessageStartingWith(named.getName())
                .hasMessageContainingAll(reason, "record", "key strategy");
    }

    private record Box(Object content) {}

    @SuppressWarnings({"ArrayRecordComponent", "ArrayHashCode"}) // The flaw under test.
    private record HashesItsArray(int[] numbers) implements Serializable {
        @Override
        public boolean equals(Object other) {
            return other instanceof HashesItsArray that && Arrays.compare(numbers, that.numbers) == 0;
        }

        @Override
        public int hashCode() {
            return numbers.hashCode();
        }
    }

    private static final class Stamp extends Date {
        Stamp(long millis) {
            super(millis);
        }
    }

    private record Name(String text) implements Serializable {
        @Override
        public final boolean equals(Object other) {
            return other instanceof Name name && name.text.equalsIgnoreCase(text);
        }

        @Override
        public final int hashCode() {
            return text.toLowerCase(Locale.ROOT).hashCode();
        }
    }

    private static final class Holder implements Serializable {
        private final Object content;

        Holder(Object content) {
            this.content = content;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Holder holder && Objects.deepEquals(holder.content, content);
        }

        @Override
        public int hashCode() {
            return content.hashCode();
        }
    }

    @SuppressWarnings({"overrides", "EqualsHashCode"}) // The flaw under test.
    private static final class OnlyEquals {
        @Override
        public boolean equals(Object other) {
            return other instanceof OnlyEquals;
        }
    }
}
