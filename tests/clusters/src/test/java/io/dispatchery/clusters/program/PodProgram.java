package io.dispatchery.clusters.program;

import io.dispatchery.api.job.Needs;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.TreeMap;

/** A user's program that shuffles between two executors, once the file that it is given exists. */
public final class PodProgram {
    private PodProgram() {}

    public static void main(String[] arguments) throws InterruptedException {
        try (Dispatchery cluster = Dispatchery.builder().start()) {
            while (!Files.exists(Path.of(arguments[0]))) {
                Thread.sleep(50);
            }
            System.out.println(new TreeMap<>(cluster.range(100_000, 2)
                    .mapToPair(number -> new Pair<>(number % 3, number))
                    .needing(Needs.ONE_CORE.asGang())
                    .reduceByKey(Long::sum, 2)
                    .collectAsMap()));
            System.out.println("driver at "
                    + cluster.driver().rpc().address().orElseThrow().getAuthority());
            System.out.println("executors at "
                    + cluster.driver().cluster().executors().stream()
                            .map(executor -> URI.create(executor.address()).getPort())
                            .distinct()
                            .toList());
        }
    }
}
