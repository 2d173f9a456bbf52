package io.dispatchery.backend.yarn;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.backend.launch.DriverAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/**
 * Runs each executor in a container of a YARN application. If YARN refuses, ends or loses that, the next request for an
 * executor submits another. One thread lives through them all, since Hadoop's calls block and only an interrupt ends them.
 */
final class YarnBackend implements SchedulerBackend {
    private static final long EAGER_HEARTBEAT_MILLIS = 100;
    private static final long HEARTBEAT_MILLIS = 1_000;
    private static final int LAUNCHERS = 8;
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(10);
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(25);

    private final Context context;
    private final YarnConfiguration configuration;
    private final Login login;
    private final List<InetSocketAddress> resourceManagers;

    /** The launches that no application has taken yet. */
    private final Queue<ExecutorLaunch> requests = new ConcurrentLinkedQueue<>();

    private final BlockingQueue<Consumer<Containers>> orders = new LinkedBlockingQueue<>();
    private final CompletableFuture<Void> firstAnswer = new CompletableFuture<>();
    private final ExecutorService launchers = Executors.newFixedThreadPool(LAUNCHERS, YarnBackend::daemon);
    private final Thread master = daemon(this::live);

    /** How the latest application ended, if YARN ended it. Only the master's thread uses it. */
    private Application.@Nullable End end;

    /** Whether YARN has accepted the latest application. Only the master's thread uses it. */
    private boolean accepted;

    private volatile boolean closed;
    private volatile @Nullable Throwable trouble;

    private YarnBackend(Context context) throws IOException {
        this.context = context;
        this.configuration = HadoopConfiguration.read(context.settings());
        this.login = Login.of(context.settings());
        this.resourceManagers = HadoopConfiguration.resourceManagers(configuration);
    }

    /** Returns once YARN has accepted the application, or has given trouble that may pass. */
    static YarnBackend open(Context context) throws IOException, InterruptedException {
        Duration timeout = context.settings().get(YarnProvider.SUBMIT_TIMEOUT);
        YarnBackend backend = new YarnBackend(context);
        backend.master.start();
        try {
            backend.firstAnswer.get(timeout.toMillis(), MILLISECONDS);
            return backend;
        } catch (ExecutionException e) {
            backend.abandon();
            throw (DispatcheryException) e.getCause();
        } catch (TimeoutException e) {
            backend.abandon();
            throw new DispatcheryException(backend.yarn() + " did not accept the application within "
                    + timeout.toSeconds() + " s; check yarn-site.xml, or raise yarn.submit.timeout");
        } catch (InterruptedException e) {
            backend.abandon();
            throw e;
        }
    }

    /** Hadoop finds its own parts through the thread's class loader. */
    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "dispatchery-yarn");
        thread.setDaemon(true);
        thread.setContextClassLoader(YarnBackend.class.getClassLoader());
        return thread;
    }

    private String yarn() {
        return resourceManagers.stream()
                .map(address -> address.getHostString() + ":" + address.getPort())
                .collect(Collectors.joining(" or ", "YARN at ", ""));
    }

    private void live() {
        try {
            do {
                tryApplication();
            } while (awaitRequest());
        } catch (InterruptedException abandoned) {
            // Whoever gave up on this thread has said why.
        } finally {
            launchers.shutdownNow();
        }
    }

    private void tryApplication() {
        end = null;
        accepted = false;
        try {
            login.renew();
            login.user().doAs((PrivilegedExceptionAction<@Nullable Void>) () -> {
                runApplication();
                return null;
            });
        } catch (Exception | LinkageError e) {
            ExitCause cause = Failures.cause("cannot submit the application to " + yarn(), e);
            if (closed) {
                trouble = accepted ? e : null;
            } else if (cause.blameless()) {
                firstAnswer.complete(null);
            } else {
                firstAnswer.completeExceptionally(new DispatcheryException(cause.reason(), e));
            }
            turnAway(cause);
        }
    }

    /** Returns false once the backend is closed. A kill is someone's wish, so it holds until a job has failed of it. */
    private boolean awaitRequest() throws InterruptedException {
        while (!closed) {
            Application.End latest = end;
            if (requests.isEmpty()) {
                var unused = orders.take();
            } else if (latest != null
                    && latest.killed()
                    && !context.failure()
                            .orElse("")
                            .contains(latest.application().toString())) {
                turnAway(latest.cause());
            } else {
                return true;
            }
        }
        return false;
    }

    private void turnAway(ExitCause cause) {
        for (ExecutorLaunch launch = requests.poll(); launch != null; launch = requests.poll()) {
            context.exited(launch.executorId(), cause);
        }
    }

    /** Nothing is staged before YARN knows the application, or another driver's sweep would take it for forgotten. */
    private void runApplication() throws IOException, YarnException, InterruptedException {
        Settings settings = context.settings();
        try (Application application = new Application(configuration);
                Staging staging =
                        new Staging(configuration, settings.get(YarnProvider.STAGING_DIRECTORY), application.id())) {
            Tokens tokens = staging.tokensOf(login.user());
            Resource largest = application.submit(
                    settings.get(StandardSettings.APPLICATION_NAME), settings.get(YarnProvider.QUEUE), tokens);
            accepted = true;
            try (Nodes nodes = new Nodes(configuration, context, application, staging, tokens)) {
                firstAnswer.complete(null);
                launchers.execute(
                        () -> staging.sweep(other -> application.endOf(other).isPresent()));
                Containers containers = new Containers(
                        context, application.master, largest, (container, launch) -> launch(nodes, container, launch));
                serve(application, containers);
                if (end == null) {
                    stopAll(nodes, containers.held());
                    application.finish(context.failure().orElse(null));
                }
            }
        }
    }

    private void serve(Application application, Containers containers) throws InterruptedException {
        while (!closed && end == null) {
            for (ExecutorLaunch launch = requests.poll(); launch != null; launch = requests.poll()) {
                containers.request(launch);
            }
            boolean eager = heartbeat(application, containers) && containers.areAwaited();
            Consumer<Containers> order = orders.poll(eager ? EAGER_HEARTBEAT_MILLIS : HEARTBEAT_MILLIS, MILLISECONDS);
            for (; order != null; order = orders.poll()) {
                order.accept(containers);
            }
        }
    }

    /** Returns whether it went well. Executors run on while the ResourceManager is away. */
    private boolean heartbeat(Application application, Containers containers) throws InterruptedException {
        try {
            containers.avoidNodes();
            containers.update(application.heartbeat());
            login.renew();
            return true;
        } catch (IOException | RuntimeException e) {
            Application.End found = application.endAfter(e).orElse(null);
            if (found == null) {
                containers.refuse("cannot ask " + yarn() + " for a container: " + Failures.words(e));
            } else {
                containers.end(found.cause());
            }
            end = found;
            return false;
        }
    }

    private void launch(Nodes nodes, Container container, ExecutorLaunch launch) {
        String node = nodes.nameOf(container);
        context.placed(launch.executorId(), node);
        context.queued(launch.executorId(), "its container is being started on " + node);
        launchers.execute(() -> {
            try {
                nodes.start(container, launch);
                context.running(launch.executorId());
            } catch (IOException | YarnException | RuntimeException e) {
                ExitCause cause = Failures.cause("cannot start a container on " + container.getNodeId(), e);
                orders.add(containers -> containers.release(launch.executorId(), cause));
            }
        });
    }

    /** YARN ends whatever this misses, soon after the application. */
    private void stopAll(Nodes nodes, List<Container> held) throws InterruptedException {
        List<Callable<Void>> stops = new ArrayList<>();
        for (Container container : held) {
            stops.add(() -> {
                nodes.stop(container);
                return null;
            });
        }
        launchers.invokeAll(stops, STOP_PATIENCE.toMillis(), MILLISECONDS);
        launchers.shutdownNow();
        launchers.awaitTermination(HEARTBEAT_MILLIS, MILLISECONDS);
    }

    @Override
    public Optional<String> driverHost() {
        return DriverAddress.towards(resourceManagers.get(0).getHostString());
    }

    @Override
    public void start(ExecutorLaunch launch) {
        context.queued(launch.executorId(), "waiting for an answer from " + yarn());
        requests.add(launch);
        wakeUp();
    }

    @Override
    public void stop(String executorId) {
        ExitCause cause = ExitCause.failed("its container was released");
        if (requests.removeIf(launch -> launch.executorId().equals(executorId))) {
            context.exited(executorId, cause);
        }
        orders.add(containers -> containers.release(executorId, cause));
    }

    private void wakeUp() {
        orders.add(containers -> {});
    }

    private void abandon() {
        closed = true;
        wakeUp();
        master.interrupt();
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        wakeUp();
        try {
            master.join(CLOSE_PATIENCE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (master.isAlive() || trouble != null) {
            abandon();
            throw new DispatcheryException(
                    "YARN did not confirm the application's end; check with `yarn application -list`", trouble);
        }
    }
}
