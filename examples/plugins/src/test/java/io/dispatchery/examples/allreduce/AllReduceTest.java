package io.dispatchery.examples.allreduce;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.task.Interceptor;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AllReduceTest {
    private static final List<String> SUMS = Collections.nCopies(4, "[1000.0, 499500.0]");

    @Test
    void everyPartitionGetsTheSumOfAll() {
        try (Dispatchery cluster = Dispatchery.builder().cores(4).start()) {
            assertEquals(SUMS, sums(cluster));
        }
    }

    @Test
    void answerIsTheSameWhenAnExecutorDiesWhileItsPeersWait(@TempDir Path plugin) throws Exception {
        Path services = Files.createDirectories(plugin.resolve("META-INF/services"));
        Files.writeString(services.resolve(Interceptor.Provider.class.getName()), Crash.class.getName());
        CountDownLatch lost = new CountDownLatch(1);
        Listener watch = event -> {
            if (event instanceof Event.ExecutorRemoved) {
                lost.countDown();
            }
        };
        try (Dispatchery cluster = Dispatchery.builder()
                .backend("process")
                .executors(2)
                .cores(2)
                .jars(plugin)
                .set("interceptors", "crash")
                .set("executor.env", "CRASH_MARK=" + plugin.resolve("crashed"))
                .plugin(Listener.named("watch", watch))
                .start()) {
            assertEquals(SUMS, sums(cluster));
            assertTrue(lost.await(1, MINUTES), "an executor died");
        }
    }

    private static List<String> sums(Dispatchery cluster) {
        Dataset<double[]> vectors = cluster.range(1_000, 4).map(n -> new double[] {1, n});
        Stage summed = AllReduce.stage(vectors.toStage(), 2);
        return cluster.dataset(summed, double[].class)
                .map(sum -> Arrays.toString(sum))
                .collect();
    }

    /** Kills the executor of the gang's last member, once, when all members have started. */
    public static final class Crash implements Interceptor.Provider, Interceptor {
        @Override
        public String name() {
            return "crash";
        }

        @Override
        public Interceptor create(PluginContext context) {
            return this;
        }

        @Override
        public void intercept(TaskContext context, Attempt attempt) throws Exception {
            if (context.kind().equals("all-reduce")) {
                context.gang().barrier();
                if (context.partition() == 3 && new File(System.getenv("CRASH_MARK")).createNewFile()) {
                    Runtime.getRuntime().halt(137);
                }
            }
            attempt.run();
        }
    }
}
