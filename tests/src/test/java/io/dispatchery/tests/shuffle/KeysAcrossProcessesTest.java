package io.dispatchery.tests.shuffle;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import io.dispatchery.client.PairDataset;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Only separate JVMs disagree on the hash of an enum. */
class KeysAcrossProcessesTest {
    private static final int PARTITIONS = 8;
    private static final long RECORDS = 7 * 800;

    @TempDir
    static Path meetings;

    private static Dispatchery cluster;

    enum Suit {
        A,
        B,
        C,
        D,
        E,
        F,
        G
    }

    @SuppressWarnings("ArrayRecordComponent") // Such keys are what is tested.
    record Card(Suit suit, int[] pips) {}

    static final class Bean {
        final Suit suit;

        Bean(Suit suit) {
            this.suit = suit;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Bean bean && bean.suit == suit;
        }

        @Override
        public int hashCode() {
            return suit.hashCode();
        }
    }

    /** Nothing shows which field its {@code equals} compares. */
    record Opaque(String name) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Opaque that && name.contentEquals(that.name);
        }

        @Override
        public int hashCode() {
            return Objects.hash(getClass(), name);
        }
    }

    static final class Hashed {
        final Suit suit;
        final int hash;

        Hashed(Suit suit) {
            this.suit = suit;
            hash = suit.hashCode();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Hashed that && that.hash == hash && that.suit == suit;
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    @BeforeAll
    static void start() {
        cluster = Dispatchery.builder().backend("process").executors(2).cores(1).start();
        cluster.awaitExecutors(2, Duration.ofMinutes(2));
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void executorsDisagreeOnTheIdentityHashOfAnEnum() throws IOException {
        assertThat(suits().map(Suit::hashCode).distinct().count()).isGreaterThan(7);
    }

    @Test
    void enumsMeetAtAnyDepth() throws IOException {
        assertOneRowForEachSuit(suits().mapToPair(suit -> new Pair<>(suit, 1L)));
        assertOneRowForEachSuit(suits().mapToPair(suit -> new Pair<>(new Card(suit, new int[] {1}), 1L)));
        assertOneRowForEachSuit(suits().mapToPair(suit -> new Pair<>(List.of(suit, Suit.A), 1L)));
        assertOneRowForEachSuit(suits().mapToPair(suit ->
                new Pair<>(Map.of(suit, Optional.of(new HashSet<>(List.of(Suit.values())))), 1L)));
    }

    @Test
    void keysMeetThoughTheirHashCodeDiffersBetweenJvms() throws IOException {
        assertOneRowForEachSuit(suits().mapToPair(suit -> new Pair<>(new Bean(suit), 1L)));
        assertOneRowForEachSuit(suits().mapToPair(suit -> new Pair<>(new Opaque(suit.name()), 1L)));
    }

    @Test
    void classThatComparesTheStoredHashOfAnEnumIsRefusedUntilItHasAStrategy() throws IOException {
        PairDataset<Hashed, Long> hashed = suits().mapToPair(suit -> new Pair<>(new Hashed(suit), 1L));

        assertThatThrownBy(() -> hashed.reduceByKey(Long::sum).collect())
                .hasMessageContainingAll(Hashed.class.getName(), Suit.class.getName(), "withKeyStrategy");
        assertOneRowForEachSuit(hashed.withKeyStrategy(key -> key.suit));
    }

    private static void assertOneRowForEachSuit(PairDataset<?, Long> ones) {
        assertThat(ones.reduceByKey(Long::sum).map(Pair::value).collect())
                .hasSize(7)
                .containsOnly(RECORDS / 7);
    }

    /** Each executor takes part, and first draws a number of identity hashes that depends on its process id. */
    private static Dataset<Suit> suits() throws IOException {
        String meeting = Files.createTempDirectory(meetings, "").toString();
        return cluster.range(RECORDS, PARTITIONS)
                .mapPartitions(numbers -> {
                    long process = ProcessHandle.current().pid();
                    for (long i = 0; i < process % 1000; i++) {
                        int unused = new Object().hashCode();
                    }
                    Files.writeString(Path.of(meeting, Long.toString(process)), "");
                    while (requireNonNull(new File(meeting).list()).length < 2) {
                        Thread.sleep(5);
                    }
                    return numbers;
                })
                .map(number -> Suit.values()[(int) (number % 7)]);
    }
}
