package io.dispatchery.core.scheduler;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gives executors more small tasks than they have slots for. {@link Recalls} takes back what waits for too long. */
final class Queues {
    /** The work that may wait behind a slot: enough to hide a round trip to the driver. */
    private static final long QUEUE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private static final int MAX_QUEUED_PER_SLOT = 8_192;

    private final Membership members;
    private final Attempts attempts;
    private final Room room;
    private final Precedents precedents = new Precedents();

    /** Executors that have reported since they were last found to have a full queue. */
    private final Set<ExecutorData> hungry = new LinkedHashSet<>();

    /** Where the last brief stage ran. */
    private @Nullable ExecutorData warm;

    private boolean closed;

    Queues(Membership members, Attempts attempts, Room room) {
        this.members = members;
        this.attempts = attempts;
        this.room = room;
    }

    void open() {
        closed = false;
    }

    /** Nothing more is queued in this turn. */
    void close() {
        closed = true;
    }

    /** One that has just had to give work back, and is still busy, gets no more until it reports again. */
    void reported(ExecutorData executor, boolean recalled) {
        if (recalled && executor.freeCores() <= 0) {
            hungry.remove(executor);
        } else {
            hungry.add(executor);
        }
    }

    void departed(ExecutorData executor) {
        warm = warm == executor ? null : warm;
        hungry.remove(executor);
    }

    /** Looks the stage up among earlier ones. Only once, so that a guess which was given up stays so. */
    void guess(StageState stage) {
        if (!stage.guessed) {
            stage.guessed = true;
            stage.guessedNanos = precedents.guess(stage.spec);
        }
    }

    /** The stage's last needed attempt has succeeded. */
    void finished(StageState stage) {
        precedents.record(stage.spec, stage.meanNanos);
    }

    /**
     * A stage that is too brief to be worth spreading goes to one executor. Such stages, one after another, stay on the
     * same one, whose code and caches are warm and which holds their inputs.
     */
    boolean placeWhole(JobState job, StageState stage) {
        if (stage.attempts > 0 || stage.hasPreferences || !stage.isQueueable()) {
            return false;
        }
        ExecutorData executor = warm != null && mayJoin(warm, stage) ? warm : room.find(stage, candidate -> true);
        int count = stage.neededCount;
        if (executor == null || (count > 1 && (closed || !Recalls.isBrief(stage, count - 1, executor)))) {
            return false;
        }
        int first = stage.nextPending();
        attempts.launch(job, stage, first, Locality.runLength(stage, first, count), false, executor);
        warm = executor;
        return true;
    }

    /** Tiny jobs that come together share one executor's messages, and leave the others asleep. */
    private boolean mayJoin(ExecutorData executor, StageState stage) {
        return !executor.isolated
                && room.accepts(executor, stage)
                && (executor.attempts.isEmpty()
                        || (executor.isAboutToIdle()
                                && hungry.contains(executor)
                                && !closed
                                && Recalls.isBrief(stage, 1, executor)));
    }

    /** Puts some of the stage behind the slots of an executor whose queue is at most half full. */
    boolean placeBehind(JobState job, StageState stage) {
        long meanNanos = stage.expectedNanos();
        if (closed || meanNanos == 0 || meanNanos > 10 * QUEUE_NANOS) {
            return false;
        }
        int perSlot = (int) Math.max(1, Math.min(MAX_QUEUED_PER_SLOT, QUEUE_NANOS / meanNanos));
        for (Iterator<ExecutorData> candidates = hungry.iterator(); candidates.hasNext(); ) {
            ExecutorData executor = candidates.next();
            candidates.remove();
            int allowance = perSlot * executor.info.cores();
            int space = allowance + executor.freeCores();
            if (2 * space >= allowance
                    && !executor.isolated
                    && !members.recalling().contains(executor)
                    && room.accepts(executor, stage)) {
                int first = Locality.nextFor(stage, executor);
                int share = evenShare(stage, executor);
                int count = Locality.runLength(stage, first, Math.min(space, share));
                attempts.launch(job, stage, first, count, count == share && count < space, executor);
                hungry.add(executor);
                return true;
            }
        }
        return false;
    }

    /** What brings the executor up to its share of the stage, or else its share of what others have not taken. */
    private int evenShare(StageState stage, ExecutorData executor) {
        int executors = members.all().size();
        int lacking = (stage.neededCount - 1) / executors + 1 - executor.attempts.size();
        return Math.max(1, Math.max(lacking, (stage.neededCount - stage.attempts) / executors));
    }
}
