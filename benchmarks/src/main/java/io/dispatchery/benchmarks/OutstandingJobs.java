package io.dispatchery.benchmarks;

import io.dispatchery.api.event.Listener;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.JobOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;

/** The cost of a job when 100,000 and a million are outstanding, on {@code local} and with a listener on. */
public final class OutstandingJobs {
    private static final int FEW = 100_000;
    private static final int MANY = 1_000_000;
    private static final int SLOTS = 2;
    private static final int RUNS = 3;

    /** It holds up the tasks in the slots until all jobs are in. On {@code local}, tasks share this class. */
    private static final Semaphore GATE = new Semaphore(0);

    private OutstandingJobs() {}

    public static void main(String[] arguments) throws Exception {
        compare("plain", JobOptions.defaults());
        compare("that need a GPU", JobOptions.defaults().resource("gpu", 1));
    }

    private static void compare(String kind, JobOptions options) throws Exception {
        try (Dispatchery cluster = Dispatchery.builder()
                .backend("local")
                .executors(1)
                .cores(SLOTS)
                .set("executor.resources", "gpu=0,1")
                .plugin(Listener.named("idle", event -> {}))
                .start()) {
            // The first median only warms the JVM.
            medianMicros(cluster, options, FEW);
            double few = medianMicros(cluster, options, FEW);
            double many = medianMicros(cluster, options, MANY);
            Scale.print(
                    "outstanding jobs, %s: %.1f us each of 100,000, %.1f us each of a million, %.2f times that",
                    kind, few, many, many / few);
        }
    }

    private static double medianMicros(Dispatchery cluster, JobOptions options, int count) throws Exception {
        double[] micros = new double[RUNS];
        for (int run = 0; run < RUNS; run++) {
            System.gc();
            micros[run] = microsPerJob(cluster, options, count);
        }
        Arrays.sort(micros);
        return micros[RUNS / 2];
    }

    /** The time runs from the first submission to the last answer. */
    private static double microsPerJob(Dispatchery cluster, JobOptions options, int count) throws Exception {
        List<Job<Integer>> jobs = new ArrayList<>(count);
        long begin = System.nanoTime();
        for (int i = 0; i < count; i++) {
            int number = i;
            jobs.add(cluster.submit(() -> passGate(number), options));
        }
        // The scheduler answers after it has taken in all that came before.
        jobs.get(count - 1).explain();
        GATE.release(count);
        for (int i = 0; i < count; i++) {
            if (jobs.get(i).get() != i) {
                throw new AssertionError("a wrong answer");
            }
        }
        return (System.nanoTime() - begin) / 1e3 / count;
    }

    private static int passGate(int number) throws InterruptedException {
        GATE.acquire();
        return number;
    }
}
