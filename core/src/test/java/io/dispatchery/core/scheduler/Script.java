package io.dispatchery.core.scheduler;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.code.Code;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.Batch;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.IntStream;

/** The real scheduler, with executors and time that a test plays step by step. Each step is one turn. */
final class Script implements Effects {
    static final String KIND = "scripted";

    final Scheduler scheduler;
    private final Queue<String> askedFor = new ArrayDeque<>();
    private long now;
    private long nextJobId;
    private boolean alarmIsSet;

    Script(Map<String, String> settings) {
        scheduler = new Scheduler(
                new Setup(Settings.of(settings), job -> 0, Map.of(KIND, 1), true, false, false, 1L << 30), this);
        turn(scheduler::start);
    }

    static Stage stage(int partitions) {
        return Stage.of(KIND, new byte[0], partitions);
    }

    void turn(Runnable event) {
        event.run();
        scheduler.endTurn();
        scheduler.checkInvariants();
    }

    /** Registers the next executor that the scheduler has asked for. */
    Executor register(int cores) {
        Executor executor = new Executor(askedFor.remove());
        ExecutorInfo info = new ExecutorInfo(executor.id, "", executor.id, 0, cores, 0, Map.of(), Map.of(), "");
        turn(() -> scheduler.receive(executor, new RegisterExecutor(info, 0, Map.of(KIND, 1), false)));
        return executor;
    }

    Job submit(Stage last) {
        Job job = new Job();
        turn(() -> scheduler.submit(nextJobId++, JobSpec.of(last), Code.SYSTEM, job));
        return job;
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
    public void startExecutor(String executorId) {
        askedFor.add(executorId);
    }

    @Override
    public void stopExecutor(String executorId) {}

    @Override
    public void clusterChanged() {}

    @Override
    public void publish(List<Event> events) {}

    static final class Job implements JobObserver {
        JobResult result;
        String failure;

        @Override
        public void succeeded(JobResult answer) {
            result = answer;
        }

        @Override
        public void failed(String reason, Ending.Failed cause) {
            failure = reason;
        }

        @Override
        public void cancelled() {
            failure = "cancelled";
        }
    }

    final class Executor implements Link {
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
