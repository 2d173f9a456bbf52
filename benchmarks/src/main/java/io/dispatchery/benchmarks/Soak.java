package io.dispatchery.benchmarks;

import com.sun.management.UnixOperatingSystemMXBean;
import io.dispatchery.client.Dispatchery;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link SoakJobs} while executors are killed and paused. Fails on a wrong answer, a hang, or
 * anything that does not return to where it began. A job may end with an error that names an exhausted budget.
 */
public final class Soak {
    private static final int EXECUTORS = 3;

    private final Dispatchery cluster;
    private final Path scratch;
    private final List<Callable<String>> jobs;
    private final AtomicInteger harms = new AtomicInteger();

    private Soak(Dispatchery cluster, Path scratch) {
        this.cluster = cluster;
        this.scratch = scratch;
        this.jobs = new SoakJobs(cluster).all();
    }

    /** The argument is the number of minutes. */
    public static void main(String[] arguments) throws Exception {
        Path scratch = Files.createTempDirectory("dispatchery-soak");
        try (Dispatchery cluster = Dispatchery.builder()
                .backend("process")
                .executors(EXECUTORS)
                .cores(1)
                .set("executor.memory", "256m")
                .set("executor.java.options", "-XX:TieredStopAtLevel=1")
                .set("memory.managed", "1m")
                .set("heartbeat.interval", "200ms")
                .set("executor.timeout", "3s")
                .set("scratch.dir", scratch.toString())
                .start()) {
            new Soak(cluster, scratch).run(Duration.ofMinutes(Long.parseLong(arguments[0])));
        }
        Files.delete(scratch);
    }

    private void run(Duration length) throws Exception {
        runEachJob();
        Usage baseline = usage();
        long end = System.nanoTime() + length.toNanos();
        ExecutorService saboteur = Executors.newSingleThreadExecutor();
        Future<Void> sabotage = saboteur.submit(() -> harmUntil(end));
        saboteur.shutdown();
        Map<String, Integer> right = new TreeMap<>();
        int errors = 0;
        for (int turn = 0; System.nanoTime() - end < 0; turn++) {
            try {
                right.merge(jobs.get(turn % jobs.size()).call(), 1, Integer::sum);
            } catch (ExecutionException e) {
                if (!String.valueOf(e.getMessage()).matches("(?s).*(task\\.recomputations|while it ran alone).*")) {
                    throw e;
                }
                errors++;
            }
        }
        sabotage.get();
        runEachJob();
        Usage after = settle(baseline);
        System.out.println("before: " + baseline + "\nafter:  " + after);
        if (!after.isBackAt(baseline)) {
            throw new AssertionError("something did not return to its baseline");
        }
        System.out.println("passed: right answers for " + right + ", and " + errors + " exhausted budgets, under "
                + harms + " kills and pauses");
    }

    private void runEachJob() throws Exception {
        cluster.awaitExecutors(EXECUTORS, SoakJobs.HANG);
        for (Callable<String> job : jobs) {
            job.call();
        }
    }

    /** Pauses are both shorter and longer than the executors' timeout. */
    private @Nullable Void harmUntil(long end) throws IOException, InterruptedException {
        Random chance = new Random(2);
        while (System.nanoTime() - end < 0) {
            Thread.sleep(500 + chance.nextInt(4_000));
            List<ProcessHandle> executors = cluster.driver().cluster().executors().stream()
                    .flatMap(executor -> ProcessHandle.of(executor.processId()).stream())
                    .toList();
            if (executors.isEmpty()) {
                continue;
            }
            ProcessHandle victim = executors.get(chance.nextInt(executors.size()));
            harms.incrementAndGet();
            if (chance.nextBoolean()) {
                victim.destroyForcibly();
            } else {
                Signals.send("STOP", victim.pid());
                Thread.sleep(chance.nextInt(5_000));
                if (victim.isAlive()) {
                    Signals.send("CONT", victim.pid());
                }
            }
        }
        return null;
    }

    /** Idle threads take a while to end. */
    private Usage settle(Usage baseline) throws IOException, InterruptedException {
        Usage now = usage();
        for (int waited = 0; waited < 90 && !now.isBackAt(baseline); waited++) {
            Thread.sleep(1_000);
            now = usage();
        }
        return now;
    }

    private Usage usage() throws IOException, InterruptedException {
        Thread.sleep(2_000);
        System.gc();
        long diskBytes;
        try (Stream<Path> files = Files.walk(scratch)) {
            diskBytes = files.filter(Files::isRegularFile)
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
        return new Usage(
                ManagementFactory.getThreadMXBean().getThreadCount(),
                ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getOpenFileDescriptorCount(),
                ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10,
                diskBytes >> 10,
                ProcessHandle.current().children().count());
    }

    /** What the driver holds. The allowances are for classes that recovery loads, and for executors' last logs. */
    private record Usage(int threads, long descriptors, long heapKb, long diskKb, long processes) {
        boolean isBackAt(Usage baseline) {
            return threads <= baseline.threads
                    && descriptors <= baseline.descriptors + 2
                    && heapKb <= baseline.heapKb + 2_048
                    && diskKb <= baseline.diskKb + 64
                    && processes == baseline.processes;
        }
    }
}
