package io.dispatchery.testkit.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.dispatchery.api.backend.DriverInfo;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.core.driver.DriverRuntime;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * A real driver with the backend cut loose from it. The test gets the driver's launches and the backend's reports, so
 * an executor starts and ends only by the backend's doing, and the driver's connections show whether it did.
 */
final class BackendRig implements AutoCloseable {
    final BlockingQueue<ExecutorLaunch> launches = new LinkedBlockingQueue<>();
    final Map<String, ExitCause> exits = new ConcurrentHashMap<>();
    final Set<String> running = ConcurrentHashMap.newKeySet();

    /** Whether the backend has asked for the class path of an executor. */
    volatile boolean askedForClassPath;

    private final Path extraEntry;
    private final URLClassLoader loader;
    private final DriverRuntime driver;
    private @Nullable SchedulerBackend backend;

    BackendRig(SchedulerBackend.Provider provider, Map<String, String> settings, Path directory) throws IOException {
        extraEntry = Files.createDirectories(directory.resolveSibling("extra")).toAbsolutePath();
        Files.writeString(extraEntry.resolve(ExecutorProbe.RESOURCE), "");
        loader = TaskKinds.loaderOf(List.of(ExecutorProbe.class), directory);
        driver = DriverRuntime.start(settings, List.of(new Interposer(provider)), loader);
    }

    SchedulerBackend backend() {
        return requireNonNull(backend);
    }

    List<String> connected() {
        return driver.cluster().executors().stream().map(ExecutorInfo::id).toList();
    }

    List<ExecutorInfo> executors() {
        return driver.cluster().executors();
    }

    JobHandle probe(ExecutorProbe.Action action) {
        return probe(action, Needs.ONE_CORE);
    }

    JobHandle probe(ExecutorProbe.Action action, Needs needs) {
        return driver.submit(JobSpec.of(
                Stage.of(ExecutorProbe.KIND, action.name().getBytes(UTF_8), 1).withNeeds(needs)));
    }

    @Override
    public void close() throws IOException {
        driver.close();
        loader.close();
    }

    /** Stands for the backend before the driver. */
    private final class Interposer implements SchedulerBackend.Provider, SchedulerBackend {
        private final SchedulerBackend.Provider real;

        Interposer(SchedulerBackend.Provider real) {
            this.real = real;
        }

        @Override
        public String name() {
            return "under-test";
        }

        @Override
        public List<Setting<?>> settings() {
            return real.settings();
        }

        @Override
        public String transport() {
            return real.transport();
        }

        @Override
        public boolean startsExecutors() {
            return real.startsExecutors();
        }

        @Override
        public boolean runsInThisJvm() {
            return real.runsInThisJvm();
        }

        @Override
        public SchedulerBackend create(Context context) throws Exception {
            backend = real.create(new Recorder(context));
            return this;
        }

        @Override
        public Optional<String> driverHost() {
            return backend().driverHost();
        }

        @Override
        public void driverStarted(DriverInfo started) throws Exception {
            backend().driverStarted(started);
        }

        @Override
        public ExecutorProfile usualProfile(ExecutorProfile described) {
            return backend().usualProfile(described);
        }

        @Override
        public ExecutorProfile profileFor(WaitingTasks tasks, ExecutorProfile usual) throws Exception {
            return backend().profileFor(tasks, usual);
        }

        @Override
        public void start(ExecutorLaunch launch) {
            launches.add(launch);
        }

        @Override
        public void disconnected(String executorId) {
            backend().disconnected(executorId);
        }

        @Override
        public void stop(String executorId) {}

        @Override
        public void close() {
            backend().close();
        }
    }

    /** Stands for the driver before the backend. */
    private final class Recorder extends ForwardingContext implements SchedulerBackend.Context {
        private final SchedulerBackend.Context real;

        Recorder(SchedulerBackend.Context real) {
            super(real);
            this.real = real;
        }

        @Override
        public void queued(String executorId, String reason) {}

        @Override
        public void running(String executorId) {
            running.add(executorId);
        }

        @Override
        public void draining(String executorId, Duration notice) {}

        @Override
        public void exited(String executorId, ExitCause cause) {
            exits.putIfAbsent(executorId, cause);
        }

        @Override
        public List<Path> executorClassPath() throws IOException {
            askedForClassPath = true;
            List<Path> entries = new ArrayList<>(real.executorClassPath());
            entries.add(extraEntry);
            return entries;
        }

        @Override
        public AutoCloseable startInThisJvm(ExecutorLaunch launch) {
            return real.startInThisJvm(launch);
        }

        @Override
        public RpcEnv openRpc(String secret) {
            return real.openRpc(secret);
        }
    }
}
