import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;

/** An application of .ci/namespaces. It prints where its executors are, and counts words as each of some files appears. */
class Neighbour {
    public static void main(String[] arguments) throws InterruptedException {
        try (Dispatchery cluster = Dispatchery.builder().start()) {
            cluster.awaitExecutors(2, Duration.ofMinutes(2));
            System.out.println(cluster.driver().cluster().executors().stream()
                    .map(ExecutorInfo::host)
                    .sorted()
                    .toList());
            for (int round = 1; round < arguments.length; round++) {
                while (!Files.exists(Path.of(arguments[round]))) {
                    Thread.sleep(50);
                }
                count(cluster, Path.of(arguments[0]));
            }
        }
    }

    private static void count(Dispatchery cluster, Path words) {
        List<Pair<String, Long>> counts = cluster.textFile(List.of(words), StandardCharsets.UTF_8, 8)
                .mapPartitions(Neighbour::slowly)
                .mapToPair(word -> new Pair<>(word, 1L))
                .reduceByKey(Long::sum, 8)
                .collect();
        System.out.printf(
                "%d words, %d in all, such as %s%n",
                counts.size(),
                counts.stream().mapToLong(Pair::value).sum(),
                counts.stream().map(Pair::key).sorted().findFirst().orElseThrow());
    }

    /** Tasks this long are spread over both executors, so the shuffle crosses the network in every round. */
    private static Iterator<String> slowly(Iterator<String> words) throws InterruptedException {
        Thread.sleep(50);
        return words;
    }
}
