package io.dispatchery.task.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.task.shuffle.key.OtherJvm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every attempt here has classes of its own, and so little memory that it spills. */
class KeysOfSeveralJvmsTest {
    private static final int KEYS = 2000;
    private static final int PARTITIONS = 2;

    private final List<Attempt> attempts = new ArrayList<>();

    @TempDir
    Path scratch;

    @ParameterizedTest
    @ValueSource(strings = {"HashesItsClass", "AsEclipseWritesIt", "StoresItsHash", "ComparesInALoop", "ParsesLazily"})
    void equalKeysMeetInGroupsAndJoins(String sample) throws Exception {
        Attempt first = write(new OtherJvm(), sample, 0);
        Attempt second = write(new OtherJvm(), sample, 1);
        List<List<Long>> expected = IntStream.range(0, KEYS)
                .mapToObj(id -> List.of((long) id, (long) id))
                .toList();

        assertThat(sorted(group(first, second))).isEqualTo(expected);
        assertThat(sorted(join(first, second))).isEqualTo(expected);
        assertThat(attempts).anyMatch(attempt -> attempt.spilled() > 0);
    }

    @Test
    void anotherJvmWritesTheSameBytesAndReadsTheSameOrder() throws Exception {
        Attempt first = write(new OtherJvm(), "AsIntelliJWritesIt", 0);
        Attempt again = write(new OtherJvm(), "AsIntelliJWritesIt", 0);

        for (int segment = 0; segment < PARTITIONS; segment++) {
            assertThat(again.segment(segment)).isEqualTo(first.segment(segment));
        }
        assertThat(group(first)).isEqualTo(group(again));
    }

    @Test
    void writersThatHashAClassInDifferentWaysAreRefused() throws Exception {
        Attempt withFile = write(new OtherJvm(), "HashesItsClass", 0);
        Attempt without = write(new OtherJvm(file -> null), "HashesItsClass", 0);

        assertThatThrownBy(() -> group(withFile, without))
                .isInstanceOf(PermanentFailureException.class)
                .hasMessageContainingAll("HashesItsClass cannot be a key", "[id]", "same class file");
        assertThatThrownBy(() -> join(withFile, without)).hasMessageContaining("HashesItsClass cannot be a key");
    }

    @AfterEach
    void endAttempts() throws Exception {
        for (Attempt attempt : attempts) {
            attempt.end();
        }
    }

    private Attempt write(OtherJvm jvm, String sample, int variant) throws Exception {
        Attempt attempt = attempt();
        PairWriter<Object, Long> writer =
                Shuffle.<Object, Long>byHash(PARTITIONS, null).writer(attempt.context, jvm.serializer());
        for (int id = 0; id < KEYS; id++) {
            writer.write(jvm.key(sample, id, variant), (long) id);
        }
        writer.finish();
        return attempt;
    }

    private List<List<Long>> group(Attempt... writers) throws Exception {
        List<List<Long>> groups = new ArrayList<>();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            PairReader<Object, List<Long>> reader = Shuffle.<Object, Long>grouping(PARTITIONS, null)
                    .reader(
                            attempt().context,
                            new OtherJvm().serializer(),
                            Attempt.outputOf(List.of(writers)).read(partition));
            while (reader.next()) {
                groups.add(reader.value());
            }
        }
        return groups;
    }

    private List<List<Long>> join(Attempt left, Attempt right) throws Exception {
        List<List<Long>> matches = new ArrayList<>();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            HashPartition<Object> sides = new HashPartition<>(attempt().context, new OtherJvm().serializer(), null);
            JoinReader<Object, Long, Long> reader = sides.join(
                    JoinType.INNER,
                    sides.shuffled(Attempt.outputOf(List.of(left)).read(partition)),
                    sides.shuffled(Attempt.outputOf(List.of(right)).read(partition)));
            while (reader.next()) {
                matches.add(List.of(reader.value(), reader.rightValue()));
            }
        }
        return matches;
    }

    private static List<List<Long>> sorted(List<List<Long>> rows) {
        return rows.stream().sorted(Comparator.comparing(row -> row.get(0))).toList();
    }

    private Attempt attempt() {
        attempts.add(new Attempt(scratch, 0));
        return attempts.get(attempts.size() - 1);
    }
}
