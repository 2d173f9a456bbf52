package io.dispatchery.examples.grpc;

import io.dispatchery.api.job.Needs;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import java.util.List;

/** Sums by key the records of two executors, so that each task of the second stage reads from the other process. */
public final class ShuffleProgram {
    public static void main(String[] arguments) {
        try (Dispatchery cluster = Dispatchery.builder().start()) {
            List<Pair<Long, Long>> sums = cluster.range(200_000, 2)
                    .mapToPair(n -> new Pair<>(n % 100_000, ProcessHandle.current().pid()))
                    .needing(Needs.ONE_CORE.asGang())
                    .reduceByKey(Long::sum, 4)
                    .collect();
            long bothProcesses = cluster.driver().cluster().executors().stream()
                    .mapToLong(executor -> executor.processId())
                    .sum();
            System.out.println(cluster.driver().rpc().address().orElseThrow().getScheme());
            System.out.println(sums.stream().filter(sum -> sum.value() == bothProcesses).count());
        }
    }
}
