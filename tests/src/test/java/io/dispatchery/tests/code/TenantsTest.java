package io.dispatchery.tests.code;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import io.dispatchery.task.result.ResultTask;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tenants of one cluster whose classes have the same names. */
class TenantsTest {
    private static final ClassLoader OWN = TenantsTest.class.getClassLoader();

    /** It holds its loader in the ways that libraries do: by a thread-local value and by a JDBC driver. */
    private static final String PRICING = """
            package app;
            import io.dispatchery.client.*;
            import java.sql.*;
            import java.util.*;
            import java.util.function.*;
            public class Pricing implements Function<Dispatchery, Long>, LongSupplier, java.io.Serializable {
                static final ThreadLocal<Pricing> CURRENT = ThreadLocal.withInitial(Pricing::new);
                record Region(long number) {}
                record Price(long cents) {}
                public long getAsLong() { return RATE; }
                public Long apply(Dispatchery cluster) {
                    Accumulator<Price, List<Price>> seen = cluster.accumulator("seen", ArrayList::new,
                            (all, one) -> { all.add(one); return all; }, (all, more) -> { all.addAll(more); return all; });
                    try (Broadcast<Price> base = cluster.broadcast(new Price(0))) {
                        long total = cluster.range(100, 4)
                                .mapToPair(n -> new Pair<>(new Region(n % 5), CURRENT.get().getAsLong() + base.value().cents()))
                                .reduceByKey(Long::sum)
                                .map(region -> { seen.add(new Price(region.value())); return new Price(region.value()); })
                                .collect().stream().mapToLong(Price::cents).sum();
                        return seen.value().stream().mapToLong(Price::cents).sum() == total ? total : -1;
                    }
                }
                public static class Lookup implements Function<Dispatchery, Long> {
                    public Long apply(Dispatchery cluster) {
                        return cluster.range(4, 4).map(n -> (long) DriverManager.getDriver("jdbc:app:").getMajorVersion())
                                .reduce(Math::min);
                    }
                }
                public static class Jdbc implements Driver {
                    static { try { DriverManager.registerDriver(new Jdbc()); } catch (SQLException e) { throw new Error(e); } }
                    public Connection connect(String url, Properties info) { return null; }
                    public boolean acceptsURL(String url) { return url.startsWith("jdbc:app:"); }
                    public DriverPropertyInfo[] getPropertyInfo(String url, Properties info) { return null; }
                    public int getMajorVersion() { return RATE; }
                    public int getMinorVersion() { return 0; }
                    public boolean jdbcCompliant() { return false; }
                    public java.util.logging.Logger getParentLogger() { return null; }
                }
            }""";

    private static final List<Path> JARS = new ArrayList<>();

    @TempDir
    Path directory;

    @BeforeAll
    static void compile(@TempDir Path builds) throws IOException {
        for (int rate = 0; rate < 4; rate++) {
            Path classes = UserCode.compile(
                    builds, Map.of("app/Pricing.java", PRICING.replace("RATE", Integer.toString(rate))));
            UserCode.write(classes, "rate.txt", Integer.toString(rate));
            UserCode.write(classes, "META-INF/services/java.sql.Driver", "app.Pricing$Jdbc");
            JARS.add(UserCode.jar(classes));
        }
    }

    private static URLClassLoader tenant(int rate) throws IOException {
        return UserCode.loader(OWN, JARS.get(rate));
    }

    private static Dispatchery.Builder on(String backend) {
        return Processes.builder(2).backend(backend);
    }

    private static long run(ClassLoader tenant, String name, Dispatchery cluster) throws ReflectiveOperationException {
        return UserCode.<Function<Dispatchery, Long>>create(tenant, name).apply(cluster);
    }

    private static <T> T as(ClassLoader tenant, Callable<T> work) throws Exception {
        Thread.currentThread().setContextClassLoader(tenant);
        try {
            return work.call();
        } finally {
            Thread.currentThread().setContextClassLoader(OWN);
        }
    }

    private static String rateOfContext() throws IOException {
        try (var in = Thread.currentThread()
                .getContextClassLoader()
                .getResource("rate.txt")
                .openStream()) {
            return Character.toString(in.read());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "process"})
    void jobRunsItsCallersClassesWhateverTheContextLoader(String backend) throws Exception {
        try (URLClassLoader first = tenant(2);
                URLClassLoader second = tenant(3);
                Dispatchery cluster = on(backend).classLoader(first).start()) {
            for (ClassLoader context : List.of(first, second, OWN)) {
                assertThat(as(context, () -> run(first, "app.Pricing", cluster)))
                        .isEqualTo(200);
                assertThat(as(context, () -> run(second, "app.Pricing", cluster)))
                        .isEqualTo(300);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "process"})
    void hostsFunctionGetsTheLoaderOfItsThreadOrOfItsOptions(String backend) throws Exception {
        try (URLClassLoader first = tenant(2);
                URLClassLoader second = tenant(3);
                Dispatchery cluster = on(backend).start()) {
            JobOptions named = JobOptions.defaults().classLoader(second);
            Stage stage = ResultTask.stage(
                    (context, serializer) -> serializer.serialize(rateOfContext()),
                    1,
                    cluster.driver().serializer());

            assertThat(as(first, () -> cluster.submit(() -> rateOfContext()).get()))
                    .isEqualTo("2");
            assertThat(as(
                            first,
                            () -> cluster.submit(() -> rateOfContext(), named).get()))
                    .isEqualTo("3");
            assertThat(cluster.range(1, 1).with(named).map(n -> rateOfContext()).take(1))
                    .containsExactly("3");
            byte[] result = cluster.driver()
                    .submit(JobSpec.of(stage).withClassLoader(first))
                    .get()
                    .results()
                    .get(0);
            assertThat(cluster.driver().serializer().deserialize(result)).isEqualTo("2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "process"})
    void recordsAndCachesKeepTheirTenantsClassesInAnothersJob(String backend) throws Exception {
        try (URLClassLoader first = tenant(2);
                URLClassLoader second = tenant(3);
                Dispatchery cluster = on(backend).start()) {
            LongSupplier pricing = UserCode.create(first, "app.Pricing");
            Dataset<LongSupplier> held = cluster.parallelize(List.of(pricing));
            Dataset<LongSupplier> cached = cluster.range(1, 1).map(n -> pricing).cache();

            for (Dataset<LongSupplier> records : List.of(held, cached)) {
                assertThat(as(second, () -> records.map(LongSupplier::getAsLong).collect()))
                        .containsExactly(2L);
            }
        }
    }

    @Test
    void jobWithClassesOfTwoTenantsIsRefused() throws Exception {
        try (URLClassLoader first = tenant(2);
                URLClassLoader second = tenant(3);
                Dispatchery cluster = on("local").start()) {
            LongSupplier one = UserCode.create(first, "app.Pricing");
            LongSupplier other = UserCode.create(second, "app.Pricing");

            assertThatThrownBy(() -> cluster.submit(() -> one.getAsLong() + other.getAsLong()))
                    .hasMessageContainingAll("app.Pricing", "one loader");
            assertThatThrownBy(() ->
                            cluster.submit(one::getAsLong, JobOptions.defaults().classLoader(second)))
                    .hasMessageContaining("app.Pricing");
            assertThatThrownBy(() -> cluster.parallelize(List.of(one))
                            .union(cluster.parallelize(List.of(other)))
                            .map(LongSupplier::getAsLong)
                            .collect())
                    .hasMessageContainingAll("parallelize", "one loader");
        }
    }

    @Test
    void jarIsRedeployedTwoHundredTimesBesideAnotherTenantAndExecutorsStayFlat() throws Exception {
        AtomicBoolean over = new AtomicBoolean();
        try (URLClassLoader steady = tenant(3);
                Dispatchery cluster = on("process").start()) {
            cluster.awaitExecutors(2, Duration.ofMinutes(1));
            CompletableFuture<Integer> neighbour = CompletableFuture.supplyAsync(
                    () -> {
                        int jobs = 0;
                        for (; !over.get(); jobs++) {
                            assertThat(quietly(() -> run(steady, "app.Pricing", cluster)))
                                    .isEqualTo(300);
                        }
                        return jobs;
                    },
                    work -> new Thread(work).start());
            try {
                redeploy(cluster, 20);
                long early = mostLoadedClasses(cluster);
                redeploy(cluster, 180);

                // Each deployment defines over ten classes.
                Await.until(() -> mostLoadedClasses(cluster) < early + 100, "the executors to unload classes");
            } finally {
                over.set(true);
            }
            assertThat(neighbour.get()).isPositive();
        }
    }

    private void redeploy(Dispatchery cluster, int times) throws Exception {
        Path deployed = directory.resolve("tenant.jar");
        for (int round = 0; round < times; round++) {
            int rate = round % 3;
            Files.copy(JARS.get(rate), deployed, StandardCopyOption.REPLACE_EXISTING);
            try (URLClassLoader tenant = UserCode.loader(OWN, deployed)) {
                assertThat(run(tenant, "app.Pricing", cluster)).isEqualTo(100L * rate);
                assertThat(run(tenant, "app.Pricing$Lookup", cluster)).isEqualTo(rate);
                assertThat(as(
                                tenant,
                                () -> cluster.submit(() -> rateOfContext()).get()))
                        .isEqualTo(Integer.toString(rate));
            }
        }
    }

    /** As a gang, so that it runs on every executor. */
    private static long mostLoadedClasses(Dispatchery cluster) {
        return cluster.range(2, 2)
                .with(JobOptions.defaults().needs(Needs.ONE_CORE.asGang()))
                .map(n -> {
                    System.gc();
                    return (long) ManagementFactory.getClassLoadingMXBean().getLoadedClassCount();
                })
                .reduce(Math::max);
    }

    @ParameterizedTest
    @ValueSource(strings = {"local", "process"})
    void runningClusterKeepsNoLoaderThatTheHostHasClosed(String backend) throws Exception {
        try (Dispatchery cluster = on(backend).start()) {
            List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
            for (int round = 0; round < 5; round++) {
                loaders.add(runAndClose(cluster));
            }

            Await.until(
                    () -> {
                        System.gc();
                        return loaders.stream().allMatch(loader -> loader.refersTo(null));
                    },
                    "the loaders to be collected");
        }
    }

    private static WeakReference<ClassLoader> runAndClose(Dispatchery cluster) throws Exception {
        try (URLClassLoader tenant = tenant(2)) {
            assertThat(as(tenant, () -> run(tenant, "app.Pricing", cluster))).isEqualTo(200);
            return new WeakReference<>(tenant);
        }
    }

    @Test
    void executorsFreeALoaderThatTheHostOnlyDrops() throws Exception {
        try (Dispatchery cluster = on("process").start()) {
            cluster.awaitExecutors(2, Duration.ofMinutes(1));
            assertThat(run(tenant(2), "app.Pricing", cluster)).isEqualTo(200);
            long early = mostLoadedClasses(cluster);
            for (int round = 0; round < 40; round++) {
                assertThat(run(tenant(2), "app.Pricing", cluster)).isEqualTo(200);
            }

            Await.until(
                    () -> {
                        System.gc();
                        return mostLoadedClasses(cluster) < early + 100;
                    },
                    "the executors to unload classes");
        }
    }

    private static <T> T quietly(Callable<T> work) {
        try {
            return work.call();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
