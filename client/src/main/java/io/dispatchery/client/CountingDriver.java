package io.dispatchery.client;

import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.job.ClusterState;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.SchedulerLoop;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The driver as a host sees it: the cluster's accumulators count the jobs that it submits. */
final class CountingDriver implements Driver {
    private final Driver driver;
    private final Accumulators accumulators;

    CountingDriver(Driver driver, Accumulators accumulators) {
        this.driver = driver;
        this.accumulators = accumulators;
    }

    @Override
    public JobHandle submit(JobSpec job) {
        ClassLoader named = job.classLoader();
        Serializer serializer = named != null ? driver.serializer(named) : driver.serializer();
        // Updates under the host's own ids must stay in later results, until it acknowledges them itself.
        SettlingHandle handle =
                new SettlingHandle(driver.submit(job), result -> accumulators.countOwn(result.updates(), serializer));
        if (accumulators.anyMade()) {
            handle.settleWhenDone();
        }
        return handle;
    }

    @Override
    public JobSpec intercept(JobSpec job) {
        return driver.intercept(job);
    }

    @Override
    public Lease retain(Stage stage) {
        return driver.retain(stage);
    }

    @Override
    public Lease retain(Stage stage, ClassLoader loader) {
        return driver.retain(stage, loader);
    }

    @Override
    public BroadcastLease broadcast(byte[] value) {
        return driver.broadcast(value);
    }

    @Override
    public BroadcastLease broadcast(@Nullable Object value, Serializer serializer) {
        return driver.broadcast(value, serializer);
    }

    @Override
    public Supplier<byte[]> spill(byte[] bytes) {
        return driver.spill(bytes);
    }

    @Override
    public Serializer serializer() {
        return driver.serializer();
    }

    @Override
    public Serializer serializer(ClassLoader loader) {
        return driver.serializer(loader);
    }

    @Override
    public ClassLoader jobClassLoader() {
        return driver.jobClassLoader();
    }

    @Override
    public SchedulerLoop loop() {
        return driver.loop();
    }

    @Override
    public RpcEnv rpc() {
        return driver.rpc();
    }

    @Override
    public ClusterState cluster() {
        return driver.cluster();
    }

    @Override
    public int parallelism() {
        return driver.parallelism();
    }

    @Override
    public void awaitExecutors(int count, Duration timeout) {
        driver.awaitExecutors(count, timeout);
    }

    @Override
    public void removeExecutor(String executorId, String reason) {
        driver.removeExecutor(executorId, reason);
    }

    @Override
    public void resize(int least, int most) {
        driver.resize(least, most);
    }

    @Override
    public String applicationId() {
        return driver.applicationId();
    }

    @Override
    public Settings settings() {
        return driver.settings();
    }

    @Override
    public ClassLoader classLoader() {
        return driver.classLoader();
    }

    @Override
    public Path scratchDirectory() {
        return driver.scratchDirectory();
    }
}
