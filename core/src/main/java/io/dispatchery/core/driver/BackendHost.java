package io.dispatchery.core.driver;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.DriverInfo;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.core.code.DriverLoaders;
import io.dispatchery.core.executor.ExecutorArguments;
import io.dispatchery.core.executor.ExecutorRuntime;
import io.dispatchery.core.host.HostContext;
import io.dispatchery.core.host.Teardown;
import io.dispatchery.core.host.ThreadOwner;
import io.dispatchery.core.host.Threads;
import io.dispatchery.core.jar.ExecutorClassPath;
import io.dispatchery.core.plugin.Plugins;
import io.dispatchery.core.rpc.ListenAddress;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.rpc.Secret;
import io.dispatchery.core.scheduler.Scheduler;
import io.dispatchery.core.settings.ProfileSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Calls the scheduler backend, one call at a time and off the loop, and passes its reports to the scheduler. */
final class BackendHost extends HostContext implements SchedulerBackend.Context, ThreadOwner, AutoCloseable {
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(30);

    private final Choices choices;
    private final DriverLoaders loaders;
    private final Secret secret;
    private final Consumer<Consumer<Scheduler>> scheduler;
    private final Supplier<Optional<String>> failure;
    private final ExecutorClassPath classPath;
    private final StopGrace grace;
    private final ExecutorService calls;
    private final List<RpcNode> nodes = new CopyOnWriteArrayList<>();
    private final Map<String, ThreadOwner> executorsInThisJvm = new ConcurrentHashMap<>();
    private final SchedulerBackend backend;
    private volatile boolean closing;

    BackendHost(
            HostContext host,
            Choices choices,
            DriverLoaders loaders,
            Secret secret,
            Threads threads,
            Consumer<Consumer<Scheduler>> scheduler,
            Supplier<Optional<String>> failure) {
        super(host);
        this.choices = choices;
        this.loaders = loaders;
        this.secret = secret;
        this.scheduler = scheduler;
        this.failure = failure;
        this.classPath = new ExecutorClassPath(choices.transport().getClass(), this::scratchDirectory);
        this.grace = new StopGrace(threads);
        this.calls = new ThreadPoolExecutor(
                1,
                1,
                0,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                work -> {
                    Thread thread = threads.newThread(work);
                    thread.setContextClassLoader(Plugins.contextLoaderFor(choices.backend(), classLoader()));
                    return thread;
                },
                new ThreadPoolExecutor.DiscardPolicy());
        try {
            this.backend = choices.plugins()
                    .create(choices.backend(), () -> choices.backend().create(this));
        } catch (RuntimeException e) {
            nodes.forEach(RpcNode::close);
            throw e;
        }
    }

    /** The address that the driver listens on. */
    ListenAddress driverAddress() {
        String chosen = settings().get(StandardSettings.HOST);
        boolean isOpen = chosen.isEmpty() || ListenAddress.isEveryAddress(chosen);
        return ListenAddress.of(settings(), isOpen ? backend.driverHost().orElse("127.0.0.1") : chosen, 0);
    }

    void driverStarted(DriverInfo driver) {
        choices.plugins().create(choices.backend(), () -> {
            backend.driverStarted(driver);
            return driver;
        });
    }

    void askForProfile(WaitingTasks tasks) {
        calls.execute(() -> {
            if (!closing) {
                scheduler.accept(answer(tasks));
            }
        });
    }

    private Consumer<Scheduler> answer(WaitingTasks tasks) {
        ExecutorProfile usual = backend.usualProfile(ProfileSettings.read(settings()));
        try {
            ExecutorProfile offer =
                    Objects.requireNonNull(backend.profileFor(tasks, usual), "profileFor returned null");
            return state -> state.profileOffered(tasks, offer, offer.equals(usual));
        } catch (Throwable e) {
            LoggerFactory.getLogger(BackendHost.class).warn("the backend gave no profile for {}", tasks, e);
            String reason = describe(e);
            return usual.capacity(tasks.needs()) >= tasks.together()
                    ? state -> state.profileOffered(tasks, usual, true)
                    : state -> state.profileNotOffered(tasks, reason);
        }
    }

    private static String describe(Throwable failure) {
        return failure instanceof DispatcheryException ? String.valueOf(failure.getMessage()) : failure.toString();
    }

    void start(Launches launches, String executorId, @Nullable ExecutorProfile profile, List<String> avoidedNodes) {
        grace.started(executorId);
        calls.execute(() -> {
            try {
                if (!closing) {
                    backend.start(launches.describe(executorId, profile).toBuilder()
                            .avoidedNodes(avoidedNodes)
                            .build());
                }
            } catch (RuntimeException | Error e) {
                exited(executorId, ExitCause.failed(describe(e)));
            } catch (Exception e) {
                refused(executorId, describe(e));
            }
        });
    }

    /** Keeps {@link #stop} and {@link #close} from ending the executor for this long. */
    void allowToExit(String executorId, Duration time) {
        grace.allow(executorId, time);
    }

    void disconnected(String executorId) {
        calls.execute(() -> backend.disconnected(executorId));
    }

    void stop(String executorId) {
        grace.afterGrace(executorId, () -> stopByForce(executorId));
    }

    private void stopByForce(String executorId) {
        calls.execute(() -> {
            try {
                backend.stop(executorId);
            } catch (Throwable e) {
                LoggerFactory.getLogger(BackendHost.class).warn("cannot stop executor {}", executorId, e);
            }
        });
    }

    @Override
    public void queued(String executorId, String reason) {
        scheduler.accept(state -> state.executorQueued(executorId, reason));
    }

    @Override
    public void placed(String executorId, String node) {
        scheduler.accept(state -> state.executorPlaced(executorId, node));
    }

    @Override
    public void expires(String executorId, Duration left) {
        scheduler.accept(state -> state.executorExpires(executorId, left));
    }

    @Override
    public void running(String executorId) {
        scheduler.accept(state -> state.executorRunning(executorId));
    }

    @Override
    public void draining(String executorId, Duration notice) {
        scheduler.accept(state -> state.executorDraining(executorId, notice));
    }

    @Override
    public void exited(String executorId, ExitCause cause) {
        executorsInThisJvm.remove(executorId);
        grace.over(executorId);
        scheduler.accept(state -> state.executorExited(executorId, cause));
    }

    @Override
    public List<Path> executorClassPath() throws IOException {
        return classPath.entries();
    }

    @Override
    public Optional<String> failure() {
        return failure.get();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // An executor's end never completes exceptionally.
    public AutoCloseable startInThisJvm(ExecutorLaunch launch) {
        ExecutorArguments arguments = ExecutorArguments.parse(launch.arguments(), launch.credentials());
        running(launch.executorId());
        ExecutorRuntime executor = ExecutorRuntime.embedded(
                arguments,
                secret,
                choices.plugins(),
                loaders,
                owner -> executorsInThisJvm.put(launch.executorId(), owner));
        executor.ended().thenAccept(end -> exited(launch.executorId(), new ExitCause(end.reason(), end.orderly())));
        return executor;
    }

    @Override
    public RpcEnv openRpc(String managerSecret) {
        Secret proof = Secret.of(managerSecret);
        Transport transport = choices.plugins()
                .create(choices.transport(), () -> choices.transport().create(this));
        RpcNode node = new RpcNode(transport, proof, settings());
        nodes.add(node);
        return node;
    }

    @Override
    public boolean ownsThisThread() {
        return nodes.stream().anyMatch(ThreadOwner::ownsThisThread)
                || executorsInThisJvm.values().stream().anyMatch(ThreadOwner::ownsThisThread);
    }

    @Override
    public void close() {
        closing = true;
        grace.awaitAll();
        calls.execute(() -> {
            try (Teardown teardown = new Teardown()) {
                teardown.then(backend);
            }
        });
        calls.shutdown();
        if (!Uninterruptibles.awaitTerminationUninterruptibly(calls, CLOSE_PATIENCE)) {
            LoggerFactory.getLogger(BackendHost.class).warn("the backend did not close within {}", CLOSE_PATIENCE);
            calls.shutdownNow();
        }
        nodes.forEach(RpcNode::close);
    }
}
