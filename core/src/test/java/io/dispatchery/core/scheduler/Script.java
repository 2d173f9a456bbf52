package io.dispatchery.core.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.policy.SchedulingPolicy;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.code.Code;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.Batch;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Outcome;
import io.dispatchery.core.scheduler.environment.Effects;
import io.dispatchery.core.scheduler.environment.ExecutorLink;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.environment.JobObserver;
import io.dispatchery.core.scheduler.environment.Setup;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The real scheduler, with executors and time that a test plays step by step. Each step is one turn. */
final class Script implements Effects {
    static final String KIND = "scripted";
    static final ExecutorProfile USUAL = ExecutorProfile.of(1, 12 << 20);

    final Scheduler scheduler;
    final List<String> log = new ArrayList<>();
    final List<Event> events = new ArrayList<>();

    /** Whether a listener that applies back-pressure is behind. */
    boolean behind;
    /** The executors that were asked for and not stopped, each with its own profile or null. */
    final Map<String, ExecutorProfile> started = new LinkedHashMap<>();

    /** The nodes to avoid, for each executor that was ever asked for. */
    final Map<String, List<String>> avoided = new LinkedHashMap<>();

    /** What the backend would start for some tasks. It may throw. */
    Function<WaitingTasks, ExecutorProfile> backend = tasks -> USUAL;

    private final Queue<WaitingTasks> questions = new ArrayDeque<>();
    private final Queue<String> askedFor = new ArrayDeque<>();
    private long now;
    private long nextJobId;
    private boolean alarmIsSet;

    Script(Map<String, String> settings) {
        this(settings, 1L << 30);
    }

    Script(Map<String, String> settings, long heapBytes) {
        this(settings, heapBytes, false);
    }

    Script(Map<String, String> settings, long heapBytes, boolean listening) {
        this(settings, heapBytes, listening, job -> 0);
    }

    Script(Map<String, String> settings, long heapBytes, boolean listening, SchedulingPolicy policy) {
        scheduler = new Scheduler(
                new Setup(Settings.of(settings), policy, Map.of(KIND, 1), true, false, listening, heapBytes), this);
        turn(scheduler::start);
    }

    static Stage stage(int partitions) {
        return Stage.of(KIND, new byte[0], partitions);
    }

    void turn(Runnable event) {
        event.run();
        scheduler.endTurn();
        scheduler.checkInvariants();
        WaitingTasks tasks = questions.poll();
        if (tasks != null) {
            turn(() -> answer(tasks));
        }
    }

    private void answer(WaitingTasks tasks) {
        ExecutorProfile offer;
        try {
            offer = backend.apply(tasks);
        } catch (IllegalStateException e) {
            scheduler.profileNotOffered(tasks, e.getMessage());
            return;
        }
        scheduler.profileOffered(tasks, offer, offer.equals(USUAL));
    }

    /** Whether an executor was asked for that has not registered, and was neither refused nor withdrawn. */
    boolean isAsking() {
        return !askedFor.isEmpty();
    }

    /** Registers the next executor that the scheduler has asked for, with the profile that it asked for. */
    Executor register() {
        return register(Objects.requireNonNullElse(started.get(askedFor.element()), USUAL), false);
    }

    /** Registers the next executor that the scheduler has asked for. */
    Executor register(int cores) {
        return register(cores, false);
    }

    Executor register(int cores, boolean embedded) {
        return register(USUAL.withCores(cores), embedded);
    }

    /** The id of the next executor that the scheduler has asked for. */
    String next() {
        return askedFor.element();
    }

    /** The host has no room for the next executor that the scheduler has asked for. */
    void refuse(String reason) {
        turn(() -> scheduler.executorExited(next(), ExitCause.preempted(reason)));
    }

    /** Fails the next executor that the scheduler has asked for. */
    void failStart(String reason) {
        turn(() -> scheduler.executorExited(askedFor.remove(), ExitCause.failed(reason)));
    }

    Executor register(ExecutorProfile profile, boolean embedded) {
        Executor executor = new Executor(askedFor.remove());
        ExecutorInfo info = ExecutorInfo.builder(executor.id)
                .host(executor.id)
                .address(executor.id)
                .cores(profile.cores())
                .memoryBytes(profile.memoryBytes())
                .resources(profile.resources())
                .labels(profile.labels())
                .build();
        turn(() -> scheduler.receive(executor, new RegisterExecutor(info, 0, Map.of(KIND, 1), embedded)));
        return executor;
    }

    Job submit(Stage last) {
        return submit(JobSpec.of(last));
    }

    Job submit(JobSpec spec) {
        Job job = new Job();
        job.id = nextJobId++;
        turn(() -> scheduler.submit(job.id, spec, Code.SYSTEM, job));
        return job;
    }

    void retain(Stage stage) {
        turn(() -> scheduler.retain(stage, Code.SYSTEM));
    }

    /** Lets this much time pass, tick by tick. */
    void pass(Duration time) {
        for (long ticks = time.toMillis() / 100; ticks > 0; ticks--) {
            tick();
        }
    }

    void tick() {
        now += Duration.ofMillis(100).toNanos();
        turn(scheduler::tick);
    }

    /** Lets the alarm go off, if it is set. */
    void moment() {
        if (alarmIsSet) {
            alarmIsSet = false;
            turn(scheduler::alarm);
        }
    }

    @Override
    public long nanoTime() {
        return now;
    }

    @Override
    public Instant wallTime() {
        return Instant.EPOCH;
    }

    @Override
    public void setAlarm(long nanos) {
        alarmIsSet = true;
    }

    @Override
    public void askForProfile(WaitingTasks tasks) {
        questions.add(tasks);
    }

    @Override
    public void startExecutor(String executorId, ExecutorProfile profile, List<String> avoidedNodes) {
        avoided.put(executorId, avoidedNodes);
        started.put(executorId, profile);
        askedFor.add(executorId);
    }

    @Override
    public void stopExecutor(String executorId) {
        started.remove(executorId);
        askedFor.remove(executorId);
    }

    @Override
    public void clusterChanged() {}

    @Override
    public void evicted(Stage resident, String reason) {
        resident.onEviction().accept(reason);
    }

    @Override
    public void publish(List<Event> batch) {
        events.addAll(batch);
    }

    @Override
    public boolean listenersAreBehind() {
        return behind;
    }

    @Override
    public void warn(String line) {
        log.add(line);
    }

    @Override
    public void inform(String line) {
        log.add(line);
    }

    static final class Job implements JobObserver {
        JobResult result;
        String failure;
        boolean timedOut;
        boolean started;
        boolean stopped;
        long id;

        @Override
        public void succeeded(JobResult answer) {
            result = answer;
        }

        @Override
        public void failed(JobFailure cause) {
            failure = cause.reason();
            timedOut = cause.timedOut();
        }

        @Override
        public void cancelled() {
            failure = "cancelled";
        }

        @Override
        public void started() {
            started = true;
        }

        @Override
        public void stopped() {
            stopped = true;
        }
    }

    final class Executor implements ExecutorLink {
        final String id;
        private final List<Message> unread = new ArrayList<>();

        Executor(String id) {
            this.id = id;
        }

        /** The messages of this type that it was sent since the last call. */
        <M extends Message> List<M> take(Class<M> type) {
            List<M> taken =
                    unread.stream().filter(type::isInstance).map(type::cast).toList();
            unread.removeIf(type::isInstance);
            return taken;
        }

        List<LaunchTask> launches() {
            return take(LaunchTask.class);
        }

        void report(List<Outcome> outcomes) {
            turn(() -> scheduler.receive(this, new StatusUpdate(outcomes)));
        }

        /** Each attempt's result is its partition. */
        void succeed(List<LaunchTask> launches, Duration each) {
            report(launches.stream()
                    .map(launch -> new Outcome(
                            launch.firstAttemptId(),
                            launch.count(),
                            new Ending.Succeeded(
                                    IntStream.range(0, launch.count())
                                            .mapToObj(i -> new byte[] {(byte) (launch.firstPartition() + i)})
                                            .toArray(byte[][]::new),
                                    false,
                                    0,
                                    List.of()),
                            launch.count() * each.toNanos(),
                            Measurements.NONE))
                    .toList());
        }

        /** Each attempt writes a block, and takes too long to be queued. */
        void write(List<LaunchTask> launches) {
            launches.forEach(launch -> end(launch, new Ending.Succeeded(new byte[0], true, 1, List.of())));
        }

        void fail(LaunchTask launch) {
            end(launch, new Ending.Failed("it threw", "", new byte[0], false));
        }

        void end(LaunchTask launch, Ending ending) {
            report(List.of(new Outcome(launch.firstAttemptId(), ending, 1_000_000_000, Measurements.NONE)));
        }

        /** The only launch that it was sent since the last call. */
        LaunchTask launch() {
            List<LaunchTask> launches = launches();
            assertThat(launches).hasSize(1);
            return launches.get(0);
        }

        void crash() {
            turn(() -> scheduler.executorExited(id, ExitCause.failed("it crashed")));
        }

        void preempt() {
            turn(() -> scheduler.executorExited(id, ExitCause.preempted("it was taken back")));
        }

        void disconnect() {
            turn(() -> scheduler.disconnected(this, "closed"));
        }

        @Override
        public void send(Message message) {
            unread.addAll(message instanceof Batch batch ? batch.messages() : List.of(message));
        }

        @Override
        public void close(String reason) {}

        @Override
        public String host() {
            return id;
        }

        @Override
        public long bytesReceived() {
            return now;
        }
    }
}
