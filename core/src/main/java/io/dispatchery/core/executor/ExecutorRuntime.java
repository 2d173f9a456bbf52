package io.dispatchery.core.executor;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.core.code.DriverCode;
import io.dispatchery.core.code.DriverLoaders;
import io.dispatchery.core.code.ExecutorLoaders;
import io.dispatchery.core.code.Mirrors;
import io.dispatchery.core.host.HostContext;
import io.dispatchery.core.host.PluginEndpoints;
import io.dispatchery.core.host.Scratch;
import io.dispatchery.core.host.Teardown;
import io.dispatchery.core.host.ThreadOwner;
import io.dispatchery.core.host.Threads;
import io.dispatchery.core.jar.CommonPoolThreads;
import io.dispatchery.core.output.OutputSender;
import io.dispatchery.core.output.OutputSettings;
import io.dispatchery.core.plugin.PluginType;
import io.dispatchery.core.plugin.Plugins;
import io.dispatchery.core.protocol.Message.DriverProperties;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.rpc.ListenAddress;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.rpc.Secret;
import io.dispatchery.core.settings.ExecutorSettings;
import io.dispatchery.core.settings.KnownSettings;
import io.dispatchery.core.settings.ProfileSettings;
import io.dispatchery.core.settings.SchedulerSettings;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One executor, from its first connection to its end. */
public final class ExecutorRuntime implements AutoCloseable {
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(15);

    private final Teardown teardown = new Teardown();
    private final CompletableFuture<End> ended = new CompletableFuture<>();
    private final CountDownLatch finishing = new CountDownLatch(1);
    private final ExecutorEndpoint endpoint;
    private volatile @Nullable Services services;
    private final Duration drainTimeout;
    private final long logBytes;
    private final Thread finisher;
    private volatile End end = new End("it was closed", true, false);

    /**
     * How an executor ended.
     *
     * @param orphaned whether it lost its driver, so that nobody may be left to clean up after it
     */
    public record End(String reason, boolean orderly, boolean orphaned) {}

    /**
     * Starts an executor that has this JVM to itself. Plugins other than its transport may come from the driver.
     *
     * @param process learns which threads are the executor's, before it connects
     * @param endJvm does what the JVM has left to do at an orderly end, by the deadline that it is given
     */
    static ExecutorRuntime inOwnProcess(
            ExecutorArguments arguments,
            Secret secret,
            ClassLoader loader,
            Consumer<ThreadOwner> process,
            LongConsumer endJvm) {
        Plugins transports = Plugins.discover(loader, List.of(), List.of(PluginType.TRANSPORT));
        return new ExecutorRuntime(arguments, secret, transports, loader, null, process, endJvm);
    }

    /**
     * Starts an executor in its driver's JVM, with its driver's plugins.
     *
     * @param driverSide learns which threads are the executor's before any runs user code, which may be before this returns
     */
    public static ExecutorRuntime embedded(
            ExecutorArguments arguments,
            Secret secret,
            Plugins plugins,
            DriverLoaders loaders,
            Consumer<ThreadOwner> driverSide) {
        return new ExecutorRuntime(
                arguments, secret, plugins, loaders.cluster().loader(), loaders, driverSide, deadline -> {});
    }

    private ExecutorRuntime(
            ExecutorArguments arguments,
            Secret secret,
            Plugins atHand,
            ClassLoader ownLoader,
            @Nullable DriverLoaders inThisJvm,
            Consumer<ThreadOwner> onThreads,
            LongConsumer endJvm) {
        boolean embedded = inThisJvm != null;
        try {
            Threads threads = teardown.add(new Threads("executor-" + arguments.id(), ownLoader));
            if (!embedded) {
                Secret.prepareOn(threads);
            }
            finisher = threads.newThread(this::finish);
            Settings own = Settings.of(arguments.settings());
            boolean hasHome = !arguments.home().isEmpty();
            Scratch scratch = teardown.add(hasHome ? Scratch.in(arguments.home(), "scratch-") : Scratch.in(own));
            if (!hasHome && !embedded) {
                scratch.sweep();
            }
            Transport.Provider transports = atHand.transportFor(arguments.driver());
            HostContext early = new HostContext(arguments.applicationId(), own, ownLoader, scratch);
            RpcNode rpc =
                    teardown.add(new RpcNode(atHand.create(transports, () -> transports.create(early)), secret, own));
            onThreads.accept(() -> threads.ownsThisThread() || rpc.ownsThisThread() || runsTaskOf(rpc));
            DriverConnections driver = new DriverConnections(rpc, arguments.driver(), own);

            DriverProperties properties = driver.retrieveProperties();
            Map<String, String> inherited = new HashMap<>(properties.settings());
            checkApplication(properties, arguments);
            DriverCode code = DriverCode.takeFrom(inherited);
            JvmDefaults defaults = JvmDefaults.takeFrom(inherited);
            inherited.putAll(arguments.settings());
            Settings settings = Settings.of(inherited);
            ExecutorLoaders loaders;
            Plugins plugins = atHand;
            if (inThisJvm != null) {
                loaders = inThisJvm;
            } else {
                JvmTakeover.apply(defaults);
                loaders = teardown.add(
                        new Mirrors(ownLoader, code, driver::open, driver.roundTrips::nanos, settings, scratch::get));
                CommonPoolThreads.use(loaders.loader(code.cluster()));
                plugins = Plugins.discover(ownLoader, code.createProviders(loaders), PluginType.ON_EXECUTORS);
                KnownSettings.check(arguments.settings(), plugins.and(atHand));
            }
            OutputSender output = OutputSender.start(arguments.id(), embedded, driver.control, settings, threads);
            if (output != null) {
                teardown.add(output);
            }
            logBytes = settings.get(OutputSettings.LOG_SIZE);
            teardown.then(() -> stopUserCode(rpc, settings.get(ExecutorSettings.STOP_TIMEOUT), endJvm));
            long clusterId = inThisJvm != null ? inThisJvm.cluster().id() : code.cluster();
            HostContext host =
                    new HostContext(properties.applicationId(), settings, loaders.loader(clusterId), scratch);
            JobCodes codes = new JobCodes(host, clusterId, loaders, plugins);
            long heapBytes = Runtime.getRuntime().maxMemory() / (embedded ? sharers(settings) : 1);
            Services services =
                    new Services(host, arguments, plugins, codes, rpc, driver, threads, heapBytes, output, teardown);
            this.services = services;
            PluginEndpoints.start(
                    settings.get(StandardSettings.ENDPOINTS), RpcEndpoint.Side.EXECUTOR, plugins, host, rpc);

            drainTimeout = settings.get(SchedulerSettings.DRAIN_TIMEOUT);
            endpoint = teardown.add(new ExecutorEndpoint(services, this::stopped));
            endpoint.start(new RegisterExecutor(
                    describe(arguments, services), new SecureRandom().nextLong(), plugins.taskVersions(), embedded));
        } catch (RuntimeException | Error e) {
            teardown.close();
            throw e;
        }
    }

    /** An executor backend's threads, lent ones too, are known only by the attempt that they run. */
    private static boolean runsTaskOf(RpcNode executor) {
        return TaskContext.current()
                .filter(task -> task.executor().equals(executor.self()))
                .isPresent();
    }

    /** The executors in this JVM, and their driver. */
    private static int sharers(Settings settings) {
        return 1 + Math.max(settings.get(StandardSettings.EXECUTORS), settings.get(StandardSettings.MAX_EXECUTORS));
    }

    private static void checkApplication(DriverProperties properties, ExecutorArguments arguments) {
        if (!arguments.applicationId().isEmpty() && !arguments.applicationId().equals(properties.applicationId())) {
            throw new DispatcheryException("this executor is for the application " + arguments.applicationId()
                    + ", but " + arguments.driver() + " is the driver of " + properties.applicationId());
        }
    }

    /** Starts to listen, unless it is to have no address, and says what it offers. */
    private static ExecutorInfo describe(ExecutorArguments arguments, Services services) {
        Settings settings = services.settings();
        String ownHost = services.driver.control.localHost();
        ListenAddress where = ExecutorSettings.address(
                arguments.host().isEmpty() ? settings : settings.with(ExecutorSettings.HOST, arguments.host()),
                ownHost);
        String address = settings.get(ExecutorSettings.LISTEN)
                ? services.rpc.listen(where).toString()
                : "";
        return ExecutorInfo.builder(arguments.id())
                .host(where.advertisedHost().isEmpty() ? ownHost : where.advertisedHost())
                .address(address)
                .processId(ProcessHandle.current().pid())
                .cores(services.backend.capacity())
                .memoryBytes(services.heapBytes)
                .resources(ProfileSettings.resources(settings))
                .labels(settings.get(StandardSettings.LABELS))
                .log(Objects.requireNonNullElse(System.getenv(ExecutorLaunch.LOG_VARIABLE), ""))
                .build();
    }

    private void stopped(End how) {
        end = how;
        finisher.start();
        finishing.countDown();
    }

    /**
     * This runs after the tasks have ended, and at an orderly end while classes can still be had from the driver. Values are
     * released at any end, since the JVM may live on.
     */
    private void stopUserCode(RpcNode rpc, Duration timeout, LongConsumer endJvm) {
        Services parts = services;
        if (Thread.currentThread() != finisher || parts == null) {
            return;
        }
        long nanos = TimeUnit.NANOSECONDS.convert(timeout);
        long deadline = System.nanoTime() + nanos;
        CompletableFuture<Void> stopping =
                CompletableFuture.allOf(parts.residents.releaseAll(), parts.broadcasts.releaseAll());
        if (end.orderly()) {
            stopping = CompletableFuture.allOf(stopping, rpc.stopEndpoints());
            // These go first, since hooks may close what they use. One that hangs leaves the hooks half of the time.
            var unused = completes(stopping, nanos / 2);
            endJvm.accept(deadline);
        }
        if (!completes(stopping, deadline - System.nanoTime())) {
            LoggerFactory.getLogger(ExecutorRuntime.class)
                    .warn(
                            "an endpoint or a resource did not stop in time (see the setting {})",
                            ExecutorSettings.STOP_TIMEOUT.key());
        }
    }

    private static boolean completes(CompletableFuture<Void> step, long nanos) {
        try {
            Uninterruptibles.getUninterruptibly(step, nanos, TimeUnit.NANOSECONDS);
            return true;
        } catch (ExecutionException | TimeoutException late) {
            return false;
        }
    }

    private void finish() {
        try {
            teardown.close();
        } finally {
            ended.complete(end);
        }
    }

    /** Completes when the executor has ended and has freed all that it held. */
    public CompletableFuture<End> ended() {
        return ended;
    }

    /** How large the log of its process may grow. */
    long logBytes() {
        return logBytes;
    }

    /** Asks the driver to take its work and blocks elsewhere, and then to stop it. */
    void drain() {
        drain(drainTimeout);
    }

    void drain(Duration notice) {
        endpoint.drain(notice);
    }

    @Override
    public void close() {
        endpoint.stop("it was closed");
        if (Uninterruptibles.awaitUninterruptibly(finishing, CLOSE_PATIENCE)) {
            Uninterruptibles.joinUninterruptibly(finisher, CLOSE_PATIENCE);
        }
    }
}
