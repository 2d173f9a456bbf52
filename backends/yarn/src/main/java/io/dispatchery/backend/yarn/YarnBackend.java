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
import java.lang.reflect.UndeclaredThrowableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/**
 * Runs each executor in a container of one YARN application. One thread lives through the application, from its
 * submission to its final status, since Hadoop's calls retry for many minutes and only an interrupt ends them.
 */
final class YarnBackend implements SchedulerBackend {
    private static final long EAGER_HEARTBEAT_MILLIS = 100;
    private static final long HEARTBEAT_MILLIS = 1_000;
    private static final int LAUNCHERS = 8;
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(10);
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(25);

    private final Context context;
    private final BlockingQueue<Consumer<Containers>> orders = new LinkedBlockingQueue<>();
    private final CompletableFuture<Void> registered = new CompletableFuture<>();
    private final ExecutorService launchers = Executors.newFixedThreadPool(LAUNCHERS, YarnBackend::daemon);
    private final Thread master = daemon(this::live);
    private volatile String resourceManager = "";
    private volatile boolean closed;
    private volatile @Nullable Throwable trouble;

    private YarnBackend(Context context) {
        this.context = context;
    }

    /** Returns once YARN has accepted the application. */
    static YarnBackend open(Context context) throws InterruptedException {
        Duration timeout = context.settings().get(YarnProvider.SUBMIT_TIMEOUT);
        YarnBackend backend = new YarnBackend(context);
        backend.master.start();
        try {
            backend.registered.get(timeout.toMillis(), MILLISECONDS);
            return backend;
        } catch (ExecutionException e) {
            throw e.getCause() instanceof DispatcheryException known
                    ? known
                    : new DispatcheryException("cannot submit the application to YARN: " + words(e), e.getCause());
        } catch (TimeoutException e) {
            backend.abandon();
            throw new DispatcheryException("YARN at " + backend.resourceManager + " did not accept the application"
                    + " within " + timeout.toSeconds() + " s; check yarn-site.xml, or raise yarn.submit.timeout");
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

    private void live() {
        try {
            Settings settings = context.settings();
            YarnConfiguration configuration = HadoopConfiguration.read(settings);
            resourceManager = configuration.get(YarnConfiguration.RM_ADDRESS, YarnConfiguration.DEFAULT_RM_ADDRESS);
            try (Application application = new Application(configuration);
                    Staging staging =
                            new Staging(configuration, settings.get(YarnProvider.STAGING_DIRECTORY), application.id());
                    Nodes nodes = new Nodes(configuration, context, application, staging)) {
                Resource largest = application.submit(
                        settings.get(StandardSettings.APPLICATION_NAME),
                        settings.get(YarnProvider.QUEUE),
                        staging.tokens());
                registered.complete(null);
                launchers.execute(
                        () -> staging.sweep(other -> application.endOf(other).isPresent()));
                Containers containers = new Containers(
                        context, application.master, largest, (container, launch) -> launch(nodes, container, launch));
                serve(application, containers);
                stopAll(nodes, containers.held());
                if (!containers.hasEnded()) {
                    application.finish(context.failure().orElse(null));
                }
            }
        } catch (Exception | LinkageError e) {
            trouble = e;
            registered.completeExceptionally(e);
        } finally {
            launchers.shutdownNow();
        }
    }

    private void serve(Application application, Containers containers) throws InterruptedException {
        while (!closed) {
            Consumer<Containers> order =
                    orders.poll(containers.areAwaited() ? EAGER_HEARTBEAT_MILLIS : HEARTBEAT_MILLIS, MILLISECONDS);
            for (; order != null; order = orders.poll()) {
                order.accept(containers);
            }
            try {
                if (!containers.hasEnded()) {
                    containers.update(application.heartbeat());
                }
            } catch (IOException | RuntimeException e) {
                // The client has already waited out any restart or fail-over of the ResourceManager.
                containers.end(application
                        .endOf(application.id())
                        .orElse("YARN no longer serves " + application.id() + ": " + words(e)));
            }
        }
    }

    private void launch(Nodes nodes, Container container, ExecutorLaunch launch) {
        context.running(launch.executorId());
        launchers.execute(() -> {
            try {
                nodes.start(container, launch);
            } catch (IOException | YarnException | RuntimeException e) {
                ExitCause cause =
                        ExitCause.failed("cannot start a container on " + container.getNodeId() + ": " + words(e));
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

    /** The message without the server's stack trace, which Hadoop appends. */
    private static String words(Throwable failure) {
        boolean wrapper = failure instanceof ExecutionException || failure instanceof UndeclaredThrowableException;
        if (wrapper && failure.getCause() != null) {
            return words(failure.getCause());
        }
        return failure.getMessage() == null
                ? failure.toString()
                : failure.getMessage().lines().findFirst().orElse("");
    }

    @Override
    public Optional<String> driverHost() {
        return DriverAddress.towards(resourceManager.replaceFirst(":\\d+$", ""));
    }

    @Override
    public void start(ExecutorLaunch launch) {
        orders.add(containers -> containers.request(launch));
    }

    @Override
    public void stop(String executorId) {
        orders.add(containers -> containers.release(executorId, ExitCause.failed("its container was released")));
    }

    private void abandon() {
        closed = true;
        master.interrupt();
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        orders.add(containers -> {});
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
