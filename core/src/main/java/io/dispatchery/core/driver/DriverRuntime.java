package io.dispatchery.core.driver;

import com.google.common.primitives.Ints;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.bytes.Spool;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.job.ClusterState;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.SchedulerLoop;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One driver, as its host uses it: each call becomes an event for the scheduler. */
public final class DriverRuntime implements Driver, AutoCloseable {
    private final DriverParts parts;
    private final SchedulerShell scheduler;
    private final HostLoop loop;
    private volatile int expectedCores;

    /** How many executors the backend can be asked for. */
    private final int mostExecutors;

    /**
     * Starts a driver. Its executors register in the background.
     *
     * @param instances plugins that are chosen by being handed over
     * @param loader where plugins and the user's classes are found
     */
    public static DriverRuntime start(Map<String, String> settings, List<Plugin> instances, ClassLoader loader) {
        return start(settings, instances, loader, null);
    }

    /** The same, with something that takes the lines of tasks in place of standard error. */
    public static DriverRuntime start(
            Map<String, String> settings,
            List<Plugin> instances,
            ClassLoader loader,
            @Nullable Consumer<? super OutputLine> output) {
        return new DriverRuntime(new DriverParts(settings, instances, loader, output));
    }

    private DriverRuntime(DriverParts parts) {
        this.parts = parts;
        this.scheduler = parts.scheduler;
        this.loop = new HostLoop(parts);
        Settings settings = parts.host.settings();
        SchedulerBackend.Provider backend = parts.choices.backend();
        int executors =
                Math.max(settings.get(StandardSettings.EXECUTORS), settings.get(StandardSettings.MAX_EXECUTORS));
        expectedCores = executors * settings.get(StandardSettings.CORES);
        mostExecutors = !backend.startsExecutors() ? 0 : backend.runsInThisJvm() ? executors : Integer.MAX_VALUE;
    }

    @Override
    public JobHandle submit(JobSpec given) {
        parts.admit();
        return loop.submit(intercept(given), null);
    }

    @Override
    public SchedulerLoop loop() {
        return loop;
    }

    @Override
    public JobSpec intercept(JobSpec job) {
        return parts.interceptors.onSubmit(job.classLoader() != null ? job : job.withClassLoader(jobClassLoader()));
    }

    @Override
    public Lease retain(Stage stage) {
        return retain(stage, jobClassLoader());
    }

    @Override
    public Lease retain(Stage stage, ClassLoader loader) {
        parts.admit();
        return loop.retain(stage, loader);
    }

    @Override
    public BroadcastLease broadcast(byte[] value) {
        return offer(spool -> spool.write(value, 0, value.length));
    }

    @Override
    public BroadcastLease broadcast(@Nullable Object value, Serializer serializer) {
        return offer(spool -> serializer.serialize(value, spool));
    }

    private BroadcastLease offer(Consumer<Spool> encoder) {
        parts.admit();
        long id = parts.broadcasts.add(encoder);
        long bytes = parts.broadcasts.bytes(id);
        return new BroadcastLease() {
            @Override
            public long id() {
                return id;
            }

            @Override
            public void whenFreed(Runnable step) {
                scheduler.execute(() -> parts.broadcastUses.whenRemoved(id, () -> scheduler.execute(step)));
            }

            @Override
            public long bytes() {
                return bytes;
            }

            @Override
            public void close() {
                scheduler.post("close of broadcast", id, state -> {
                    if (parts.broadcastUses.close(id)) {
                        state.releaseBroadcast(id);
                    }
                });
            }
        };
    }

    @Override
    public Supplier<byte[]> spill(byte[] bytes) {
        Supplier<byte[]> spilled = parts.spillFiles.write(bytes, 0, bytes.length);
        return spilled != null ? spilled : Driver.super.spill(bytes);
    }

    @Override
    public Serializer serializer() {
        return serializer(jobClassLoader());
    }

    @Override
    public Serializer serializer(ClassLoader loader) {
        return parts.serializers.of(loader);
    }

    @Override
    public ClassLoader jobClassLoader() {
        return parts.loaders.ofCaller();
    }

    @Override
    public RpcEnv rpc() {
        return parts.rpc;
    }

    @Override
    public ClusterState cluster() {
        return scheduler.cluster();
    }

    @Override
    public int parallelism() {
        return Math.max(1, Math.max(expectedCores, cluster().totalCores()));
    }

    @Override
    public void awaitExecutors(int count, Duration timeout) {
        try {
            scheduler.awaitExecutors(count, timeout);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DispatcheryException("interrupted while waiting for executors", e);
        }
    }

    @Override
    public void removeExecutor(String executorId, String reason) {
        scheduler.post("removal of executor " + executorId, state -> state.removeExecutor(executorId, reason));
    }

    @Override
    public void resize(int least, int most) {
        if (most < 1) {
            throw new IllegalArgumentException("a cluster must be allowed at least 1 executor, not " + most
                    + "; to have none while it is idle, call driver().resize(0, 1)");
        }
        if (least < 0 || least > most) {
            throw new IllegalArgumentException(
                    "the least number of executors must be from 0 to the most, " + most + ", not " + least);
        }
        if (most > mostExecutors) {
            throw new DispatcheryException(
                    mostExecutors == 0
                            ? "this backend starts no executors, so it cannot change their number"
                            : "the heap of this JVM is divided for " + mostExecutors + " executors, not for " + most
                                    + "; start the cluster with a higher executors.max");
        }
        expectedCores = Ints.saturatedCast((long) most * settings().get(StandardSettings.CORES));
        scheduler.post("resize", state -> state.resize(least, most));
    }

    @Override
    public String applicationId() {
        return parts.host.applicationId();
    }

    @Override
    public Settings settings() {
        return parts.host.settings();
    }

    @Override
    public ClassLoader classLoader() {
        return parts.host.classLoader();
    }

    @Override
    public Path scratchDirectory() {
        return parts.host.scratchDirectory();
    }

    /** Runs the step as the last of the closing, whoever asks for that, or at once if it is over. It must not throw. */
    public void afterClose(Runnable step) {
        parts.afterClose(step);
    }

    /** Fails the jobs that are running, stops the executors and frees everything. See {@link DriverParts#close}. */
    @Override
    public void close() {
        parts.close();
    }
}
