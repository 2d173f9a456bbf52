package io.dispatchery.core.driver;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.DriverInfo;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.api.block.BlockStore;
import io.dispatchery.api.event.Event.ApplicationStarted;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.policy.SchedulingPolicy;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.core.broadcast.BroadcastEndpoint;
import io.dispatchery.core.broadcast.BroadcastUses;
import io.dispatchery.core.code.DriverLoaders;
import io.dispatchery.core.event.ListenerBus;
import io.dispatchery.core.host.HostContext;
import io.dispatchery.core.host.Interceptors;
import io.dispatchery.core.host.PluginEndpoints;
import io.dispatchery.core.host.Scratch;
import io.dispatchery.core.host.SpillFiles;
import io.dispatchery.core.host.Teardown;
import io.dispatchery.core.host.ThreadOwner;
import io.dispatchery.core.host.Threads;
import io.dispatchery.core.output.OutputEndpoint;
import io.dispatchery.core.plugin.PluginType;
import io.dispatchery.core.plugin.Plugins;
import io.dispatchery.core.protocol.Message.DriverProperties;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.rpc.Secret;
import io.dispatchery.core.scheduler.Scheduler;
import io.dispatchery.core.scheduler.environment.Setup;
import io.dispatchery.core.settings.ExecutorSettings;
import io.dispatchery.core.settings.KnownSettings;
import io.dispatchery.core.settings.SchedulerSettings;
import java.net.URI;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds the parts of one driver and connects them, and closes them in reverse. */
final class DriverParts implements AutoCloseable {
    private static final String CLOSED = "the driver was closed";
    private static final Duration HANG_UP_PATIENCE = Duration.ofSeconds(3);
    private static final Duration EXIT_PATIENCE = Duration.ofSeconds(1);
    private static final Duration LOADER_CHECK = Duration.ofMillis(250);
    private static final Duration CLOSE_PATIENCE = Duration.ofMinutes(1);

    final Choices choices;
    final HostContext host;
    final Callbacks callbacks;
    final SpillFiles spillFiles;
    final BroadcastEndpoint broadcasts;
    final BroadcastUses broadcastUses;
    final Serializers serializers;
    final Interceptors interceptors;
    final DriverLoaders loaders;
    final RpcNode rpc;
    final SchedulerShell scheduler;

    private final Teardown teardown = new Teardown();
    private final List<ThreadOwner> threadOwners = new CopyOnWriteArrayList<>();
    private final ListenerBus bus;
    private final AtomicBoolean closed = new AtomicBoolean();
    private final CompletableFuture<Void> freed = new CompletableFuture<>();
    private final Thread closer = new Thread(teardown::close, "dispatchery-close");
    private final Threads threads;
    private final BackendHost backend;
    private final Launches launches;

    DriverParts(
            Map<String, String> given,
            List<Plugin> instances,
            ClassLoader loader,
            @Nullable Consumer<? super OutputLine> output) {
        teardown.then(() -> freed.complete(null));
        try {
            threads = withThreads(new Threads("driver", loader));
            Secret.prepareOn(threads);
            callbacks = new Callbacks(threads);
            choices = Choices.of(given, instances, loader);
            Plugins plugins = choices.plugins();
            Settings settings = choices.settings();
            Secret secret = choices.secret();
            String applicationId = "app-" + Long.toUnsignedString(new SecureRandom().nextLong(), Character.MAX_RADIX);
            Scratch scratch = teardown.add(Scratch.in(settings));
            scratch.sweep();
            host = new HostContext(applicationId, settings, loader, scratch);
            spillFiles = teardown.add(new SpillFiles(host::scratchDirectory));
            broadcasts = new BroadcastEndpoint(spillFiles);
            broadcastUses = new BroadcastUses(broadcasts);
            serializers = new Serializers(host, plugins);
            interceptors = Interceptors.start(plugins, host);
            loaders = teardown.add(new DriverLoaders(
                    loader, host::scratchDirectory, !choices.backend().runsInThisJvm()));
            bus = teardown.add(new ListenerBus(settings, threads));
            Optional<URI> console = startListeners(plugins);
            BlockStore.Provider store = plugins.get(PluginType.STORE, settings.get(StandardSettings.STORE));
            teardown.then(() -> store.cleanUp(host));
            Map<String, String> storeSettings = plugins.create(store, () -> store.prepare(host));
            scheduler = new SchedulerShell(
                    setUp(choices, store), bus, threads, this::askForProfile, this::startExecutor, this::stopExecutor);

            OutputEndpoint printed = teardown.add(new OutputEndpoint(output, settings, bus::publish, threads));
            Transport transport = plugins.create(
                    choices.transport(), () -> choices.transport().create(host));
            rpc = withThreads(new RpcNode(transport, secret, settings));
            backend = withThreads(
                    new BackendHost(host, choices, loaders, secret, threads, this::report, scheduler::failure));
            Supplier<DriverProperties> properties = Suppliers.memoize(
                    () -> new DriverProperties(applicationId, choices.forExecutors(loaders, storeSettings)));
            rpc.register(OutputEndpoint.NAME, printed);
            serve(plugins, properties);
            URI url = rpc.listen(backend.driverAddress());
            launches = new Launches(applicationId, choices, secret, url);
            backend.driverStarted(new DriverInfo(url, launches.describe("{{EXECUTOR_ID}}", null), console));
            teardown.then(this::stopExecutors);
            scheduler.start(SchedulerSettings.tickNanos(settings));
            threads.repeat(LOADER_CHECK.toNanos(), this::releaseLoaders);
            // They are read while the executors start, and before the program can change them.
            var unused = properties.get();
        } catch (RuntimeException | Error e) {
            teardown.close();
            throw e;
        }
    }

    private <T extends ThreadOwner & AutoCloseable> T withThreads(T part) {
        threadOwners.add(part);
        return teardown.add(part);
    }

    /** Returns the first page that one of them shows. */
    private Optional<URI> startListeners(Plugins plugins) {
        Optional<URI> page = Optional.empty();
        for (String name : new LinkedHashSet<>(host.settings().get(StandardSettings.LISTENERS))) {
            Listener.Provider provider = plugins.get(PluginType.LISTENER, name);
            Listener listener = plugins.create(provider, () -> provider.create(host));
            bus.add(name, listener);
            listener.onStart(this::close);
            page = page.isPresent() ? page : listener.page();
        }
        if (bus.hasListeners()) {
            String name = host.settings().get(StandardSettings.APPLICATION_NAME);
            Map<String, String> shown = KnownSettings.shown(host.settings(), plugins);
            bus.publish(List.of(new ApplicationStarted(Instant.now(), host.applicationId(), name, shown)));
        }
        return page;
    }

    private Setup setUp(Choices choices, BlockStore.Provider store) {
        Plugins plugins = choices.plugins();
        SchedulingPolicy.Provider policies =
                plugins.get(PluginType.POLICY, host.settings().get(StandardSettings.POLICY));
        return new Setup(
                host.settings(),
                plugins.create(policies, () -> policies.create(host)),
                plugins.taskVersions(),
                choices.backend().startsExecutors(),
                store.isShared(),
                bus.hasListeners(),
                Runtime.getRuntime().maxMemory());
    }

    private void serve(Plugins plugins, Supplier<DriverProperties> properties) {
        PluginEndpoints.start(
                host.settings().get(StandardSettings.ENDPOINTS), RpcEndpoint.Side.DRIVER, plugins, host, rpc);
        loaders.serve(rpc);
        rpc.register(BroadcastEndpoint.NAME, broadcasts);
        scheduler.serve(rpc, properties, id -> backend.allowToExit(id, stopPatience()), backend::disconnected);
    }

    /** It calls the host's loaders, which may block, so it has a thread apart from the scheduler's clock. */
    private void releaseLoaders() {
        for (long id : loaders.takeReleased()) {
            scheduler.post("release of loader", id, state -> state.releaseLoader(id));
        }
    }

    private void askForProfile(WaitingTasks tasks) {
        backend.askForProfile(tasks);
    }

    private void startExecutor(String executorId, @Nullable ExecutorProfile profile, List<String> avoidedNodes) {
        backend.start(launches, executorId, profile, avoidedNodes);
    }

    private void stopExecutor(String executorId) {
        backend.stop(executorId);
    }

    /** How long an executor that is told to stop may take to end its tasks, its endpoints and its shutdown hooks. */
    private Duration stopPatience() {
        return HANG_UP_PATIENCE.plus(host.settings().get(ExecutorSettings.STOP_TIMEOUT));
    }

    /** An executor hangs up once its hooks have run. It then needs only a moment, and some backends report its end late. */
    private void stopExecutors() throws InterruptedException {
        List<ExecutorInfo> asked = scheduler.cluster().executors();
        scheduler.stop(CLOSED, stopPatience());
        for (ExecutorInfo executor : asked) {
            backend.allowToExit(executor.id(), EXIT_PATIENCE);
        }
    }

    private void report(Consumer<Scheduler> event) {
        scheduler.post("report of the backend", event);
    }

    /** Lets new work in, once the scheduler is not far behind. */
    void admit() {
        scheduler.keepPace();
        if (closed.get()) {
            throw new DispatcheryException(CLOSED + "; start another");
        }
    }

    void afterClose(Runnable step) {
        var unused = freed.thenRun(step);
    }

    /**
     * Fails the jobs that are running, stops the executors and frees everything. It waits a bounded time for that, unless
     * it is called from one of its own listeners, callbacks, endpoints or tasks, which the closing has to wait for.
     */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            // Not a daemon, so that a JVM whose main has returned still cleans up.
            closer.setDaemon(false);
            closer.start();
        }
        if (Thread.currentThread() != closer && threadOwners.stream().noneMatch(ThreadOwner::ownsThisThread)) {
            do {
                Uninterruptibles.joinUninterruptibly(closer, CLOSE_PATIENCE.plus(stopPatience()));
            } while (bus.isClosing());
        }
    }
}
