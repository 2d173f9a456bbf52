package io.dispatchery.core.driver;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.job.ClusterState;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.core.block.BlockRelay;
import io.dispatchery.core.event.ListenerBus;
import io.dispatchery.core.gang.GangCoordinator;
import io.dispatchery.core.host.HeapReserve;
import io.dispatchery.core.host.SerialLoop;
import io.dispatchery.core.host.Threads;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.DriverProperties;
import io.dispatchery.core.protocol.ResultClaim;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.scheduler.Scheduler;
import io.dispatchery.core.scheduler.environment.Effects;
import io.dispatchery.core.scheduler.environment.Setup;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the scheduler on its loop, carries out its effects, and lets other threads see the cluster. */
final class SchedulerShell implements Effects {
    private static final Duration ANSWER_PATIENCE = Duration.ofSeconds(30);

    private final Scheduler scheduler;
    private final GangCoordinator gangs;
    private final SerialLoop loop;
    private final ListenerBus bus;
    private final Threads threads;
    private final Consumer<WaitingTasks> askForProfile;
    private final Starter startExecutor;
    private final Consumer<String> stopExecutor;
    private boolean clusterChanged;
    private final RecentEvents recent = new RecentEvents();
    private final Runnable alarm;
    private @Nullable Executor logWriter;
    private @Nullable Throwable crash;
    private boolean abandoned;
    private volatile @Nullable String failure;
    private volatile View view = new View(new ClusterState(List.of(), 0), Map.of(), null, new CountDownLatch(1));

    /** Carries out {@link Effects#startExecutor}. */
    interface Starter {
        void start(String executorId, @Nullable ExecutorProfile profile, List<String> avoidedNodes);
    }

    /** The cluster after one turn, and a latch that opens when a later turn has changed it. */
    private record View(
            ClusterState cluster,
            Map<String, RpcPeer> peers,
            @Nullable String refusal,
            CountDownLatch outdated) {}

    SchedulerShell(
            Setup setup,
            ListenerBus bus,
            Threads threads,
            Consumer<WaitingTasks> askForProfile,
            Starter startExecutor,
            Consumer<String> stopExecutor) {
        this.bus = bus;
        this.threads = threads;
        this.askForProfile = askForProfile;
        this.startExecutor = startExecutor;
        this.stopExecutor = stopExecutor;
        this.scheduler = new Scheduler(setup, this);
        this.gangs = new GangCoordinator(scheduler);
        this.loop = new SerialLoop(this::endTurn, this::crashed, threads);
        this.alarm = coalescing("alarm", Scheduler::alarm);
    }

    void serve(
            RpcNode rpc,
            Supplier<DriverProperties> properties,
            Consumer<String> onDismissal,
            Consumer<String> onHangUp) {
        BlockRelay.start(rpc, id -> view.peers.get(id));
        rpc.register(GangCoordinator.NAME, gangs, loop);
        rpc.register(ResultClaim.ENDPOINT, new ResultClaimEndpoint(scheduler), loop);
        rpc.register(
                Message.DRIVER_ENDPOINT,
                new DriverEndpoint(scheduler, properties, recent, this::crashed, onDismissal, onHangUp),
                loop);
    }

    /** Starts the scheduler and its clock. */
    void start(long tickNanos) {
        post("start", Scheduler::start);
        threads.repeat(tickNanos, coalescing("tick", state -> {
            state.tick();
            gangs.tick();
        }));
    }

    /** Brings the scheduler an event, from any thread. The name is for the log of a crash. */
    void post(String name, Consumer<Scheduler> event) {
        post(name, RecentEvents.NO_ID, event);
    }

    /** As {@link #post(String, Consumer)}, for an event about the job or other thing with this id. */
    void post(String name, long id, Consumer<Scheduler> event) {
        loop.executeFromAnyDepth(new Posted(name, id, event));
    }

    /** Waits if the scheduler, or a listener that applies back-pressure, is far behind. Whoever gives it new work calls this first. */
    void keepPace() {
        loop.keepPace();
        if (!loop.isInTurn()) {
            bus.keepPace();
        }
    }

    /** Runs a step of the host's between two events. */
    void execute(Runnable step) {
        loop.executeFromAnyDepth(step);
    }

    void executeLater(Runnable step) {
        loop.executeLater(step);
    }

    private Runnable coalescing(String name, Consumer<Scheduler> event) {
        return loop.coalescing(new Posted(name, RecentEvents.NO_ID, event));
    }

    private final class Posted implements Runnable {
        private final String name;
        private final long id;
        private final Consumer<Scheduler> event;

        Posted(String name, long id, Consumer<Scheduler> event) {
            this.name = name;
            this.id = id;
            this.event = event;
        }

        @Override
        public void run() {
            recent.add(name, id, null);
            event.accept(scheduler);
        }
    }

    <T> T ask(Function<Scheduler, T> question) {
        if (loop.isInTurn()) {
            throw new DispatcheryException("code that the scheduler calls, such as a policy, cannot wait for it");
        }
        CompletableFuture<T> answer = new CompletableFuture<>();
        post("question", state -> answer.complete(question.apply(state)));
        try {
            return requireNonNull(Uninterruptibles.getUninterruptibly(answer, ANSWER_PATIENCE));
        } catch (ExecutionException | TimeoutException e) {
            throw new DispatcheryException("the scheduler does not answer", e);
        }
    }

    String explain(long jobId) {
        return ask(state -> state.explain(jobId) + gangs.explain(jobId));
    }

    ClusterState cluster() {
        return view.cluster;
    }

    void awaitExecutors(int count, Duration timeout) throws InterruptedException {
        if (view.refusal != null) {
            var unused = ask(state -> {
                state.tryAgain();
                publishView();
                return true;
            });
        }
        View last = await(now -> now.cluster.executors().size() >= count || now.refusal != null, timeout);
        if (last.refusal != null) {
            failure = last.refusal;
            throw new DispatcheryException(last.refusal);
        }
        if (last.cluster.executors().size() < count) {
            String missing = ask(Scheduler::describeMissingExecutors);
            throw new DispatcheryException(
                    "only " + last.cluster.executors().size() + " of " + count + " executors registered within "
                            + timeout.toMillis() + " ms" + (missing.isEmpty() ? "" : " (" + missing + ")"));
        }
    }

    /** A job has ended, with this failure or with none. */
    void jobEnded(@Nullable String reason) {
        failure = reason;
    }

    /** Why the latest job, or wait for executors, failed. */
    Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    /** Fails the jobs, stops the executors, and gives them a while to hang up. */
    void stop(String reason, Duration patience) throws InterruptedException {
        post("stop", state -> state.stopDriver(reason));
        await(now -> now.refusal != null && now.cluster.executors().isEmpty(), patience);
    }

    private View await(Predicate<View> condition, Duration timeout) throws InterruptedException {
        long begin = System.nanoTime();
        long limit = TimeUnit.NANOSECONDS.convert(timeout);
        View now = view;
        while (!condition.test(now) && now.outdated.await(limit - (System.nanoTime() - begin), TimeUnit.NANOSECONDS)) {
            now = view;
        }
        return view;
    }

    private void endTurn() {
        if (crash != null && !abandoned) {
            abandon(crash);
        }
        scheduler.endTurn();
        if (clusterChanged) {
            clusterChanged = false;
            publishView();
        }
    }

    private void publishView() {
        ClusterState cluster = scheduler.cluster();
        Map<String, RpcPeer> peers = new HashMap<>();
        for (ExecutorInfo executor : cluster.executors()) {
            if (executor.address().isEmpty()) {
                peers.put(
                        executor.id(),
                        ((PeerLink) scheduler.linkOf(executor.id()).orElseThrow()).peer);
            }
        }
        View before = view;
        view = new View(cluster, peers, scheduler.refusal().orElse(null), new CountDownLatch(1));
        before.outdated.countDown();
    }

    /** The state can no longer be trusted, so every job fails rather than hang or give a wrong answer. */
    private void crashed(Throwable failure) {
        if (crash == null) {
            crash = failure;
            try {
                HeapReserve.awaitRoom();
                LoggerFactory.getLogger(SchedulerShell.class)
                        .error("the scheduler failed; its last events, oldest first:\n{}", recent.describe(), failure);
            } finally {
                abandon(failure);
            }
        }
    }

    /** If the heap is too full even for this, each later turn tries again. */
    private void abandon(Throwable cause) {
        scheduler.abandon("the scheduler failed: " + cause);
        publishView();
        abandoned = true;
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public Instant wallTime() {
        return Instant.now();
    }

    @Override
    public void setAlarm(long nanos) {
        threads.after(nanos, alarm);
    }

    @Override
    public void askForProfile(WaitingTasks tasks) {
        askForProfile.accept(tasks);
    }

    @Override
    public void startExecutor(String executorId, @Nullable ExecutorProfile profile, List<String> avoidedNodes) {
        clusterChanged = true;
        startExecutor.start(executorId, profile, avoidedNodes);
    }

    @Override
    public void stopExecutor(String executorId) {
        clusterChanged = true;
        stopExecutor.accept(executorId);
    }

    @Override
    public void clusterChanged() {
        clusterChanged = true;
    }

    @Override
    public void evicted(Stage resident, String reason) {
        execute(() -> resident.onEviction().accept(reason));
    }

    @Override
    public void publish(List<Event> events) {
        bus.publish(events);
    }

    @Override
    public boolean listenersAreBehind() {
        return bus.isBehind();
    }

    @Override
    public void warn(String line) {
        log(logger -> logger.warn("{}", line));
    }

    @Override
    public void inform(String line) {
        log(logger -> logger.info("{}", line));
    }

    /** An appender may block, so the lines are written off the loop. */
    private void log(Consumer<Logger> write) {
        if (logWriter == null) {
            logWriter = MoreExecutors.newSequentialExecutor(threads);
        }
        logWriter.execute(() -> write.accept(LoggerFactory.getLogger(Scheduler.class)));
    }
}
