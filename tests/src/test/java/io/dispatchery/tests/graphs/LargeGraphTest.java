package io.dispatchery.tests.graphs;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Ref;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Graphs that are far larger than what the driver or the executors can hold. */
@Tag("large")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class LargeGraphTest {
    @Test
    void randomGraphOfAMillionRefsGivesPlainJavasAnswerWhileExecutorsAreKilled() throws Exception {
        Processes.runInHeap("512m", RandomGraph.class);
    }

    @Test
    void loopThatKeepsOnlyItsLatestRefRunsInFlatMemory() throws Exception {
        Processes.runInHeap("64m", Loop.class);
    }

    @Test
    void largeValuesThatAreNeverClosedAreFreedThoughTheDriverHasLittleGarbage() throws Exception {
        Processes.runInHeap("2g", DroppedValues.class);
    }

    /** It keeps every ref. One value in a hundred is large, and is lost with its executor. */
    static final class RandomGraph {
        private static final int REFS = 1_000_000;

        static long[] step(int node, List<Long> digests) {
            long state = node;
            for (long digest : digests) {
                state = state * 0x9E3779B97F4A7C15L + digest;
            }
            return new Random(state).longs(node % 100 == 0 ? 2_000 : 1).toArray();
        }

        static long digest(long[] value) {
            return value[0] + Arrays.hashCode(value);
        }

        public static void main(String[] args) throws Exception {
            Random random = new Random(17);
            long[] expected = new long[REFS];
            List<Ref<long[]>> refs = new ArrayList<>();
            try (Dispatchery cluster = Processes.builder(2).start()) {
                for (int next = 0; next < REFS; next++) {
                    int node = next;
                    int reach = random.nextInt(5) == 0 ? node : Math.min(node, 1_000);
                    int[] from = node == 0
                            ? new int[0]
                            : random.ints(random.nextInt(4), node - reach, node).toArray();
                    expected[node] = digest(step(
                            node, Arrays.stream(from).mapToObj(i -> expected[i]).toList()));
                    refs.add(cluster.compute(
                            Arrays.stream(from).mapToObj(refs::get).toList(),
                            values -> step(
                                    node,
                                    values.stream().map(RandomGraph::digest).toList())));
                    if (node % 200_000 == 199_999) {
                        kill(cluster, random);
                    }
                }
                for (int node = 0; node < REFS; node++) {
                    try (Ref<long[]> ref = refs.set(node, null)) {
                        assertThat(digest(ref.get())).isEqualTo(expected[node]);
                    }
                }
            }
        }

        private static void kill(Dispatchery cluster, Random random) {
            List<ExecutorInfo> executors = cluster.driver().cluster().executors();
            Processes.of(
                            cluster,
                            executors.get(random.nextInt(executors.size())).id())
                    .destroyForcibly();
        }
    }

    /** Every tenth value is large, so nearly all have a lineage. The argument is the number of steps. */
    static final class Loop {
        public static void main(String[] args) throws Exception {
            long steps = args.length == 0 ? 500_000 : Long.parseLong(args[0]);
            try (Dispatchery cluster = Dispatchery.builder().cores(1).start()) {
                Ref<long[]> latest = cluster.compute(() -> new long[1]);
                for (long step = 0; step < steps; step++) {
                    latest = cluster.compute(latest, before -> {
                        long[] next = new long[before[0] % 10 == 0 ? 1_100 : 1];
                        next[0] = before[0] + 1;
                        return next;
                    });
                }
                assertThat(latest.get()[0]).isEqualTo(steps);
            }
        }
    }

    static final class DroppedValues {
        private static final int BYTES = 8 << 20;
        private static final int STEPS = 200;

        public static void main(String[] args) throws Exception {
            Path scratch = Files.createTempDirectory("values");
            long mostOnDisk = 0;
            try (Dispatchery cluster =
                    Processes.builder(1).set("scratch.dir", scratch.toString()).start()) {
                for (int step = 0; step < STEPS; step++) {
                    Ref<long[]> noise = cluster.compute(
                            () -> new Random().longs(BYTES / Long.BYTES).toArray());
                    assertThat(cluster.compute(noise, all -> all.length).get()).isEqualTo(BYTES / Long.BYTES);
                    mostOnDisk = Math.max(mostOnDisk, bytesIn(scratch));
                }
            }
            Files.delete(scratch);
            assertThat(mostOnDisk).isLessThan((long) STEPS * BYTES / 4);
        }

        private static long bytesIn(Path directory) throws IOException {
            try (Stream<Path> files = Files.walk(directory)) {
                return files.mapToLong(file -> file.toFile().length()).sum();
            } catch (UncheckedIOException deletedMeanwhile) {
                return bytesIn(directory);
            }
        }
    }
}
