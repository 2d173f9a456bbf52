package io.dispatchery.core.scheduler.placement;

import com.google.common.collect.SortedMultiset;
import com.google.common.collect.TreeMultiset;
import io.dispatchery.core.protocol.Pacing;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.attempt.ExecutorAttempts;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.plan.StageWork;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives executors more small tasks than they have slots for, as far as the tasks' measured run time allows. An executor
 * gives its queue back if that turns out to be too much.
 */
final class ExecutorQueues {
    private static final int MAX_QUEUED_PER_SLOT = 8_192;

    private final Attempts attempts;
    private final Reservations reservations;
    private final Launcher launcher;

    /** The executors that have made progress since their queue was last found full, or came back. */
    private final Set<ExecutorState> refillable = new LinkedHashSet<>();

    /** The longest task that each executor queues, for those that have measured a round trip. */
    private final SortedMultiset<Long> longestQueued = TreeMultiset.create();

    /** Where the last brief stage ran. */
    private @Nullable ExecutorState warm;

    ExecutorQueues(Attempts attempts, Reservations reservations, Launcher launcher) {
        this.attempts = attempts;
        this.reservations = reservations;
        this.launcher = launcher;
    }

    /** An executor that has just given its queue back, and is still busy, gets no other until it reports again. */
    void reported(ExecutorState executor, boolean gaveBack) {
        if (gaveBack && executor.slots().freeCores() <= 0) {
            refillable.remove(executor);
        } else {
            refillable.add(executor);
        }
    }

    void paced(ExecutorState executor, Pacing pacing) {
        longestQueued.remove(executor.pacing().longestQueuedNanos());
        executor.setPacing(pacing);
        if (!pacing.equals(Pacing.NEAR)) {
            longestQueued.add(pacing.longestQueuedNanos());
        }
    }

    void departed(ExecutorState executor) {
        longestQueued.remove(executor.pacing().longestQueuedNanos());
        warm = executor.equals(warm) ? null : warm;
        refillable.remove(executor);
    }

    /**
     * A stage that is too brief to be worth spreading goes to one executor. Such stages, one after another, stay on the
     * same one, whose code and caches are warm and which holds their inputs. Returns whether it launched anything.
     */
    boolean placeWhole(WaitQueue queue, StageWork work) {
        if (work.partitions().running() > 0
                || work.stage().hasOneToOneInputs()
                || work.stage().spec().hasPreferredHosts()) {
            return false;
        }
        ExecutorState executor =
                warm != null && mayJoin(warm, queue, work) ? warm : reservations.findRoom(queue, false);
        int count = work.partitions().unconstrained();
        if (executor == null || (count > 1 && !isBrief(work, count - 1, executor))) {
            return false;
        }
        launcher.launchRange(work, count, executor, false);
        warm = executor;
        return true;
    }

    /** Tiny jobs that come together share one executor's messages, and leave the others asleep. */
    private boolean mayJoin(ExecutorState executor, WaitQueue queue, StageWork work) {
        return accepts(executor, queue)
                && (executor.slots().isIdle()
                        || (attempts.on(executor).expectedNanos() <= Pacing.BRIEF_NANOS
                                && attempts.on(executor).bytes() < Pacing.QUEUE_BYTES
                                && refillable.contains(executor)
                                && isBrief(work, 1, executor)));
    }

    /** Whether this many of the stage's attempts may be queued, and are likely to be out of the queue in a moment. */
    private boolean isBrief(StageWork work, int queued, ExecutorState executor) {
        long each = work.runTime().expectedNanos();
        return reservations.areQueuesOpen()
                && each > 0
                && queued <= Pacing.BRIEF_NANOS * executor.slots().cores() / each;
    }

    /**
     * Queues a stage on the holder of the value that it reads, if its turn there should come before another executor could
     * have fetched the value. Returns whether it did.
     */
    boolean placeBesideValue(WaitQueue queue, StageWork work) {
        long bytes = work.stage().spec().firstInputBytes();
        if (bytes == 0 || !reservations.areQueuesOpen()) {
            return false;
        }
        StageState value = work.stage().inputs().get(0).producer();
        ExecutorState holder = value.ledger().holder(0);
        if (holder == null
                || work.runTime().expectedNanos() > holder.pacing().longestQueuedNanos()
                || !refillable.contains(holder)
                || !accepts(holder, queue)) {
            return false;
        }
        ExecutorAttempts held = attempts.on(holder);
        ExecutorState free = reservations.findRoom(queue, false);
        long patience =
                Math.min(bytes * Pacing.FETCH_NANOS_PER_BYTE, holder.pacing().maxWaitNanos());
        if (held.expectedNanos() > patience * holder.slots().cores()
                || held.bytes() >= Pacing.QUEUE_BYTES
                || (free != null && value.isCopiedBy(free))) {
            return false;
        }
        launcher.launchRange(work, 1, holder, false);
        return true;
    }

    /**
     * The holder of a short task's input, if the task would be next there, and otherwise the executor that has room. Fetching and
     * decoding a cached partition takes many times as long as going through it where it is.
     */
    ExecutorState holderOr(ExecutorState free, WaitQueue queue, StageWork work, int partition) {
        ExecutorState holder = otherHolder(work, partition, free);
        long each = work.runTime().expectedNanos();
        return holder != null
                        && each > 0
                        && 2 * each <= holder.pacing().maxWaitNanos()
                        && reservations.areQueuesOpen()
                        && refillable.contains(holder)
                        && accepts(holder, queue)
                        && holder.slots().attempts() < 2 * holder.slots().cores()
                        && attempts.on(holder).bytes() < Pacing.QUEUE_BYTES
                ? holder
                : free;
    }

    /** The holder of the partition's input, unless that is this executor. Stages of one partition go by their input's size. */
    private static @Nullable ExecutorState otherHolder(StageWork work, int partition, ExecutorState executor) {
        ExecutorState holder = work.stage().partitions() > 1 ? work.partitions().preferred(partition) : null;
        return executor.equals(holder) ? null : holder;
    }

    /** Queues some of the stage on an executor whose queue is at most half full. Returns whether there was one. */
    boolean placeBehind(WaitQueue queue, StageWork work) {
        long each = work.runTime().expectedNanos();
        long longest = longestQueued.isEmpty()
                ? Pacing.NEAR.longestQueuedNanos()
                : longestQueued.elementSet().last();
        if (!reservations.areQueuesOpen() || each == 0 || each > longest) {
            return false;
        }
        for (Iterator<ExecutorState> executors = refillable.iterator(); executors.hasNext(); ) {
            ExecutorState executor = executors.next();
            executors.remove();
            int space = accepts(executor, queue) ? space(executor, each) : 0;
            if (space > 0 && otherHolder(work, work.partitions().next(executor), executor) == null) {
                int share = evenShare(queue, work, executor);
                refillable.add(executor);
                launcher.launchRange(work, Math.min(space, share), executor, share < space);
                return true;
            }
        }
        return false;
    }

    private boolean accepts(ExecutorState executor, WaitQueue queue) {
        return queue.candidates().all().contains(executor)
                && reservations.isOpen(executor, queue.requirements().needs());
    }

    /** How many attempts of this length fill the executor's queue, or zero if they are too long or it is over half full. */
    private int space(ExecutorState executor, long eachNanos) {
        ExecutorAttempts held = attempts.on(executor);
        long mostNanos = executor.pacing().queueNanos() * executor.slots().cores();
        long mostAttempts = (long) MAX_QUEUED_PER_SLOT * executor.slots().cores();
        int count = executor.slots().attempts();
        if (eachNanos > executor.pacing().longestQueuedNanos()
                || 2 * held.expectedNanos() > mostNanos
                || 2L * count > mostAttempts
                || held.bytes() >= Pacing.QUEUE_BYTES) {
            return 0;
        }
        return (int) Math.min((mostNanos - held.expectedNanos()) / eachNanos, mostAttempts - count);
    }

    /** What brings the executor up to its share of the stage, or else its share of what others have not taken. */
    private static int evenShare(WaitQueue queue, StageWork work, ExecutorState executor) {
        int executors = queue.candidates().all().size();
        int ready = work.partitions().unconstrained();
        int lacking = (ready + work.partitions().running() - 1) / executors
                + 1
                - executor.slots().attempts();
        return Math.max(1, Math.max(lacking, ready / executors));
    }
}
