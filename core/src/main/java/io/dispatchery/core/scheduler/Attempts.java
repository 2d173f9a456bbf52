package io.dispatchery.core.scheduler;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.protocol.Edge;
import io.dispatchery.core.protocol.Message.DefineLocations;
import io.dispatchery.core.protocol.Message.DefineStage;
import io.dispatchery.core.protocol.Message.KillTask;
import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.ReleaseStage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Launches, kills and retires attempts, and keeps the slots that they hold in step. */
final class Attempts {
    /** What an attempt of which nothing is known is taken to need. */
    private static final long UNKNOWN_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Membership members;
    private final JobQueue queue;
    private final Events events;
    private final Clock clock;
    private final long resultLimit;
    private final Deque<Attempt> killed = new ArrayDeque<>();
    private long nextId;

    Attempts(Membership members, JobQueue queue, Events events, Clock clock, long resultLimit) {
        this.members = members;
        this.queue = queue;
        this.events = events;
        this.clock = clock;
        this.resultLimit = resultLimit;
    }

    long nextId() {
        return nextId;
    }

    void launch(JobState job, StageState stage, int partition, ExecutorData executor) {
        launch(job, stage, partition, 1, false, executor);
    }

    /**
     * Launches consecutive partitions, which have had equally many attempts.
     *
     * @param whole whether that is all that the executor is meant to get of the stage
     */
    void launch(JobState job, StageState stage, int first, int count, boolean whole, ExecutorData executor) {
        Stage spec = stage.spec;
        boolean hasEnough = executor.freeCores() < 0 || (executor.freeCores() == 0 && executor.isAboutToIdle());
        if (hasEnough && executor.reportIsDue && stage.isQueueable()) {
            // It will report before it needs these, or as soon as it does. Launches gather until then.
            executor.flushOnReport = true;
        } else {
            members.flushThisTurn(executor);
        }
        prepare(stage, executor);
        events.stageStarted(job, stage);
        Map<String, List<String>> resources = executor.takeResources(spec.needs());
        List<byte[]> arguments = spec.hasArguments()
                ? IntStream.range(first, first + count).mapToObj(spec::argument).toList()
                : List.of();
        stage.pending.clear(first, first + count);
        boolean last = whole || stage.pending.isEmpty();
        members.sendLater(
                executor,
                new LaunchTask(stage.id, nextId, first, count, stage.launches[first], arguments, resources, last));
        Attempt.Launch launch = new Attempt.Launch(
                job,
                stage,
                executor,
                stage.launches[first],
                purpose(stage, first),
                resources,
                clock.now(),
                stage.expectedNanos() > 0 ? stage.expectedNanos() : UNKNOWN_NANOS);
        Attempt attempt = new Attempt(launch, nextId, first, count);
        nextId += count;
        Arrays.fill(stage.launches, first, attempt.end(), launch.number() + 1);
        stage.addLive(attempt);
        executor.attempts.add(attempt);
        executor.expectedNanos += count * launch.expectedNanos();
        events.attemptLaunched(attempt);
        stage.retries.remove(first);
        stage.launchedBelow = Math.max(stage.launchedBelow, first + count);
        stage.attempts += count;
        job.attempts += count;
        executor.usedCores += count * spec.needs().cores();
        if (executor.freeCores() < 0) {
            executor.lastQueued = stage;
        }
        members.loadChanged(executor);
        executor.reportIsDue = true;
    }

    private static AttemptInfo.Purpose purpose(StageState stage, int partition) {
        if (stage.launches[partition] == 0) {
            return AttemptInfo.Purpose.FIRST;
        }
        if (stage.live[partition] != null) {
            return AttemptInfo.Purpose.SPECULATION;
        }
        return stage.troubles.containsKey(partition) ? AttemptInfo.Purpose.RETRY : AttemptInfo.Purpose.RECOMPUTATION;
    }

    /** Sends the executor what it does not yet know of the stage and its inputs. */
    private void prepare(StageState stage, ExecutorData executor) {
        Stage spec = stage.spec;
        if (stage.definedOn.add(executor)) {
            List<Edge> edges = new ArrayList<>();
            for (int i = 0; i < stage.inputs.size(); i++) {
                Stage.Input input = spec.inputs().get(i);
                edges.add(new Edge(stage.inputs.get(i).id, input.oneToOne(), input.offset()));
            }
            members.sendLater(
                    executor,
                    new DefineStage(
                            stage.id,
                            stage.code.id(),
                            spec.kind(),
                            spec.payload(),
                            spec.partitions(),
                            spec.needs().cores(),
                            resultLimit,
                            edges));
        }
        for (StageState input : stage.inputs) {
            Locations news = input.ledger.newsFor(executor);
            if (news != null) {
                members.sendLater(executor, new DefineLocations(news));
            }
        }
    }

    /** Kills the partition's live attempts. */
    void kill(StageState stage, int partition) {
        for (Attempt attempt = stage.liveAlone(partition); attempt != null; attempt = attempt.twin) {
            attempt.killed = true;
            attempt.killedAt = clock.now();
            killed.add(attempt);
            members.send(attempt.executor, new KillTask(attempt.id));
        }
        stage.live[partition] = null;
    }

    /**
     * Ends up to this many attempts of one launch, from that id on, and frees what they held. Null if the executor has no
     * such. The caller tells membership of the executor's new load.
     */
    @Nullable
    Attempt retire(ExecutorData executor, long id, int most) {
        Attempt held = executor.attempts.covering(id);
        if (held == null) {
            return null;
        }
        Attempt attempt = executor.attempts.setApart(held, (int) (id - held.id), most);
        StageState stage = attempt.stage;
        executor.attempts.remove(attempt);
        attempt.ended = true;
        executor.usedCores -= attempt.count * stage.spec.needs().cores();
        executor.expectedNanos -= attempt.count * attempt.launch.expectedNanos();
        executor.returnResources(attempt.launch.resources());
        if (executor.attempts.isEmpty()) {
            executor.isolated = false;
            executor.idleSince = clock.now();
        }
        stage.removeLive(attempt);
        stage.ledger.withdrawClaims(attempt.partition, attempt.end());
        stage.attempts -= attempt.count;
        attempt.job.attempts -= attempt.count;
        queue.shareChanged(attempt.job);
        return attempt;
    }

    /** Lets executors drop the stage's task, once nothing of it runs or is needed. */
    void releaseIfIdle(StageState stage) {
        if (stage.attempts == 0 && stage.neededCount == 0) {
            for (ExecutorData executor : stage.definedOn) {
                members.sendLater(executor, new ReleaseStage(stage.id));
            }
            stage.definedOn.clear();
        }
    }

    /** Attempts that were killed before that time and still hold their slots. */
    List<Attempt> ignoringKillsSince(long time) {
        killed.removeIf(attempt -> attempt.ended);
        return killed.stream().takeWhile(attempt -> attempt.killedAt < time).toList();
    }
}
