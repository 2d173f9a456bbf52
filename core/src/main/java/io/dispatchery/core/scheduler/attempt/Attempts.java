package io.dispatchery.core.scheduler.attempt;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event.AttemptEnded;
import io.dispatchery.api.event.Event.AttemptLaunched;
import io.dispatchery.api.event.Event.AttemptThrew;
import io.dispatchery.api.event.Event.RangeEnded;
import io.dispatchery.api.event.Event.RangeLaunched;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.protocol.Message.KillTask;
import io.dispatchery.core.protocol.Message.RecallTask;
import io.dispatchery.core.protocol.Pacing;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.job.JobTable;
import io.dispatchery.core.scheduler.outbox.Events;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Launches, kills and retires attempts, and keeps the slots that they hold in step. */
public final class Attempts {
    private final JobTable table;
    private final Events events;
    private final Clock clock;
    private final long resultLimit;
    private final Map<ExecutorState, ExecutorAttempts> byExecutor = new HashMap<>();
    private final Map<StageState, StageAttempts> byStage = new LinkedHashMap<>();

    /** The killed attempts that have not ended, in the order of their kills. */
    private final Set<Attempt> killed = new LinkedHashSet<>();

    private final Set<Attempt> stuck = new LinkedHashSet<>();

    /** The attempts that were recalled and have not ended, also if they were killed since. */
    private final Set<Attempt> recalled = new HashSet<>();

    private final Deque<Attempt> endedRecalls = new ArrayDeque<>();
    private final IdleStages idle = new IdleStages();
    private long nextId;

    /** This action is null except during {@link #recalling}. */
    private @Nullable Consumer<Attempt> onRecall;

    public Attempts(JobTable table, Events events, Clock clock, long resultLimit) {
        this.table = table;
        this.events = events;
        this.clock = clock;
        this.resultLimit = resultLimit;
    }

    public void registered(ExecutorState executor) {
        byExecutor.put(executor, new ExecutorAttempts());
    }

    public void launch(Launch launch, LaunchContents contents) {
        StageState stage = launch.stage();
        ExecutorState executor = launch.executor();
        int from = launch.firstPartition();
        int count = launch.count();
        StageAttempts ofStage = byStage.get(stage);
        if (ofStage == null) {
            ofStage = new StageAttempts(new StageMessages(stage, resultLimit));
            byStage.put(stage, ofStage);
        }
        idle.remove(stage);
        boolean canWait = hasEnoughToDo(executor);
        Map<String, List<String>> resources = executor.slots().take(stage.spec().needs(), count);
        int number = stage.attemptCounts().of(from);
        stage.attemptCounts().set(from, from + count, number + 1);
        long bytes = contents.bytes();
        Attempt.Sent sent = new Attempt.Sent(launch, number, resources, clock.now(), bytes / count);
        Attempt attempt = new Attempt(sent, nextId, from, count);
        nextId += count;
        ofStage.add(attempt);
        on(executor).add(attempt);
        table.addAttempts(launch.job(), count);
        ofStage.messages().launch(attempt, contents, canWait && stage.isQueueable());
        if (bytes >= Pacing.QUEUE_BYTES) {
            executor.outbox().flush();
        }
        if (events.isListening()) {
            events.add(
                    count == 1
                            ? new AttemptLaunched(events.time(), attempt.describe())
                            : new RangeLaunched(events.time(), attempt.describe(), count));
        }
    }

    /** Whether the executor will report before it needs more, or as soon as it does. */
    private boolean hasEnoughToDo(ExecutorState executor) {
        int free = executor.slots().freeCores();
        return free < 0 || (free == 0 && on(executor).expectedNanos() <= Pacing.BRIEF_NANOS);
    }

    /** Kills the live attempts of these partitions. */
    public void kill(StageState stage, int from, int to) {
        StageAttempts ofStage = byStage.get(stage);
        Attempt next = ofStage == null ? null : ofStage.originalFrom(from);
        for (; ofStage != null && next != null && next.partition() < to; next = ofStage.originalFrom(from)) {
            Attempt attempt = setApart(next, Math.max(0, from - next.partition()), 1);
            // The members of a gang may wait for one that never starts.
            if (onRecall == null || stage.isGang()) {
                kill(attempt, "killed");
            } else {
                ofStage.unlist(attempt);
                attempt.recall();
                recalled.add(attempt);
                attempt.executor().outbox().send(new RecallTask(attempt.id()));
                onRecall.accept(attempt);
            }
        }
    }

    /** Runs a change of the plan. The attempts that it would kill are recalled instead, and given to the consumer. */
    public void recalling(Runnable change, Consumer<Attempt> consumer) {
        onRecall = consumer;
        change.run();
        onRecall = null;
    }

    /** Takes out an attempt that was recalled and has ended. */
    public @Nullable Attempt pollEndedRecall() {
        return endedRecalls.poll();
    }

    /** Kills one live or recalled attempt that has been set apart. */
    public void kill(Attempt attempt, String reason) {
        if (attempt.isLive()) {
            of(attempt).unlist(attempt);
        }
        attempt.kill(clock.now(), reason);
        killed.add(attempt);
        attempt.tellOfEnd();
        attempt.executor().outbox().send(new KillTask(attempt.id()));
    }

    /** Up to this many attempts of one launch, from that id on, as an object of their own. Null if there is no such. */
    public @Nullable Attempt setApart(ExecutorState executor, long id, int most) {
        Attempt held = on(executor).covering(id);
        return held == null ? null : setApart(held, (int) (id - held.id()), most);
    }

    private Attempt setApart(Attempt held, int skipped, int most) {
        if (skipped > 0) {
            cutFront(held, skipped);
        }
        return most < held.count() ? cutFront(held, most) : held;
    }

    private Attempt cutFront(Attempt held, int few) {
        Attempt front = held.cutFront(few);
        on(front.executor()).addFront(front);
        of(front).addFront(front);
        return front;
    }

    /** Frees the cores of an attempt that has been set apart, or takes them again. It keeps its named resources. */
    public void setSuspended(Attempt attempt, boolean suspended) {
        if (attempt.isSuspended() != suspended) {
            int change = suspended ? 1 : -1;
            attempt.setSuspended(suspended);
            attempt.executor().slots().addSuspended(attempt.stage().spec().needs(), change);
            on(attempt.executor()).weigh(attempt, -change);
            table.addSuspended(attempt.launch().job(), change);
        }
    }

    /** Ends an attempt, frees what it held, and tells the listeners. The metrics of a range are its sums. */
    public void retire(Attempt attempt, AttemptStatus status, String reason, Measurements metrics) {
        setSuspended(attempt, false);
        attempt.tellOfEnd();
        StageAttempts ofStage = of(attempt);
        ofStage.remove(attempt);
        on(attempt.executor()).remove(attempt);
        attempt.executor()
                .slots()
                .free(
                        attempt.stage().spec().needs(),
                        attempt.count(),
                        attempt.sent().resources());
        if (status != AttemptStatus.RETURNED) {
            attempt.launch().job().started();
        }
        table.addAttempts(attempt.launch().job(), -attempt.count());
        if (!attempt.isLive()) {
            killed.remove(attempt);
            stuck.remove(attempt);
            if (recalled.remove(attempt)) {
                endedRecalls.add(attempt);
            }
        }
        releaseIfOver(attempt.stage(), ofStage);
        if (events.isListening()) {
            AttemptInfo first = attempt.describe();
            events.add(
                    attempt.count() == 1
                            ? new AttemptEnded(events.time(), first, status, reason, metrics)
                            : new RangeEnded(events.time(), first, attempt.count(), status, reason, metrics));
        }
    }

    /** Ends an attempt that threw. */
    public void retire(Attempt attempt, Ending.Failed thrown, Measurements metrics) {
        if (events.isListening()) {
            events.add(new AttemptThrew(events.time(), attempt.describe(), thrown.stackTrace(), thrown.lastLines()));
        }
        retire(attempt, AttemptStatus.FAILED, thrown.summary(), metrics);
    }

    /** Retires, one by one, all the attempts of an executor that has left, and returns them. */
    public List<Attempt> retireAll(ExecutorState executor, String reason) {
        List<Attempt> lost = new ArrayList<>();
        for (Collection<Attempt> held = on(executor).all(); !held.isEmpty(); ) {
            Attempt attempt = setApart(held.iterator().next(), 0, 1);
            retire(attempt, AttemptStatus.EXECUTOR_LOST, reason, Measurements.NONE);
            lost.add(attempt);
        }
        byExecutor.remove(executor);
        return lost;
    }

    /** The stage has nothing more to run, so executors can drop its task once its killed attempts have ended. */
    public void stageEnded(StageState stage) {
        idle.remove(stage);
        StageAttempts ofStage = byStage.get(stage);
        if (ofStage != null) {
            ofStage.stageEnded();
            ofStage.messages().forgetLocations();
            releaseIfOver(stage, ofStage);
        }
    }

    /** All that is left of the stage waits for inputs. Executors drop its task if they hold too many like it. */
    public void stageWaits(StageState stage) {
        idle.add(stage, requireNonNull(byStage.get(stage)).messages().payloadBytes());
        for (StageState excess = idle.pollExcess(); excess != null; excess = idle.pollExcess()) {
            stageEnded(excess);
        }
    }

    private void releaseIfOver(StageState stage, StageAttempts ofStage) {
        if (ofStage.isOver()) {
            ofStage.messages().release();
            byStage.remove(stage);
        }
    }

    /** An output that the stage reads has been lost or moved, so later launches need new locations. */
    public void inputsChanged(StageState stage) {
        StageAttempts ofStage = byStage.get(stage);
        if (ofStage != null) {
            ofStage.messages().forgetLocations();
        }
    }

    /** The attempts that were killed before that time, still hold their slots, and are not yet marked as stuck. */
    public List<Attempt> killedBefore(long time) {
        return killed.isEmpty()
                ? List.of()
                : killed.stream()
                        .takeWhile(attempt -> attempt.killedAt() < time)
                        .toList();
    }

    /** The attempt that was killed longest ago, if that was over a second ago and it is not yet marked as stuck. */
    public Optional<Attempt> slowestToEnd() {
        return killed.stream()
                .findFirst()
                .filter(attempt -> clock.now() - attempt.killedAt() > TimeUnit.SECONDS.toNanos(1));
    }

    public void markStuck(Attempt attempt) {
        attempt.markStuck();
        killed.remove(attempt);
        stuck.add(attempt);
        of(attempt).addStuck();
    }

    /** Whether a killed or recalled attempt still has its slot. */
    public boolean isHeld(Attempt attempt) {
        return killed.contains(attempt) || stuck.contains(attempt) || recalled.contains(attempt);
    }

    public Collection<Attempt> stuck() {
        return stuck;
    }

    /** The bytes of the stage's results with the one that is announced; more than any limit if that cannot win. */
    public long claim(ExecutorState executor, long attemptId, long bytes) {
        Attempt attempt = on(executor).covering(attemptId);
        if (attempt == null || !attempt.isLive()) {
            return Long.MAX_VALUE;
        }
        int partition = attempt.partition() + (int) (attemptId - attempt.id());
        return attempt.stage().ledger().bytes() + of(attempt).claim(partition, bytes);
    }

    /** The partitions of a gang that have a live attempt, or none if this member's is not among them. */
    public BitSet liveMembers(ExecutorState executor, long attemptId) {
        BitSet live = new BitSet();
        Attempt member = on(executor).covering(attemptId);
        if (member != null && member.isLive()) {
            of(member).originals().forEach(attempt -> live.set(attempt.partition(), attempt.end()));
        }
        return live;
    }

    /** The id that the next attempt will get. */
    public long nextId() {
        return nextId;
    }

    /** The attempts of an executor that has not left. */
    public ExecutorAttempts on(ExecutorState executor) {
        return requireNonNull(byExecutor.get(executor));
    }

    private StageAttempts of(Attempt attempt) {
        return requireNonNull(byStage.get(attempt.stage()));
    }

    /** The stages that executors have been told of. */
    public Set<StageState> stages() {
        return byStage.keySet();
    }

    public boolean isDefinedOn(ExecutorState executor, StageState stage) {
        StageAttempts ofStage = byStage.get(stage);
        return ofStage != null && ofStage.messages().isDefinedOn(executor);
    }

    /** Whether every attempt of the stage has ended or is stuck. */
    public boolean isSettled(StageState stage) {
        StageAttempts ofStage = byStage.get(stage);
        return ofStage == null || ofStage.isSettled();
    }

    public boolean hasLive(StageState stage, int partition) {
        StageAttempts ofStage = byStage.get(stage);
        Attempt original = ofStage == null ? null : ofStage.originalFrom(partition);
        return original != null && original.partition() <= partition;
    }

    /** The stage's live attempts, without the twins. */
    public Collection<Attempt> originals(StageState stage) {
        StageAttempts ofStage = byStage.get(stage);
        return ofStage == null ? List.of() : ofStage.originals();
    }

    /** The live attempts of one of {@link #stages} that have no twin and are none. */
    public List<Attempt> withoutTwins(StageState stage) {
        StageAttempts ofStage = requireNonNull(byStage.get(stage));
        return ofStage.originals().stream()
                .filter(attempt -> !ofStage.hasTwin(attempt.partition()))
                .toList();
    }

    /** Throws {@link IllegalStateException} if the tables by executor and by stage, and the slots, disagree. */
    public void checkInvariants() {
        Map<StageState, Integer> counts = new HashMap<>();
        byExecutor.forEach((executor, held) -> {
            int free = executor.slots().cores();
            for (Attempt attempt : held.all()) {
                StageState stage = attempt.stage();
                free -= attempt.isSuspended()
                        ? 0
                        : attempt.count() * stage.spec().needs().cores();
                counts.merge(stage, attempt.count(), Integer::sum);
                boolean twinned = of(attempt).hasTwin(attempt.partition());
                boolean original = of(attempt).originalFrom(attempt.partition()) == attempt;
                checkState(attempt.isLive() ? original || twinned : !original, "%s is wrongly listed", attempt);
                checkState(attempt.count() == 1 || (attempt.isLive() && !twinned), "%s is not set apart", attempt);
            }
            checkState(free == executor.slots().freeCores(), "%s miscounts its cores", executor);
        });
        byStage.forEach((stage, ofStage) ->
                checkState(ofStage.held() == counts.getOrDefault(stage, 0), "%s miscounts its attempts", stage));
    }
}
