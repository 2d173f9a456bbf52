package io.dispatchery.core.scheduler.plan;

import io.dispatchery.core.scheduler.attempt.Attempt;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.graph.Output;
import io.dispatchery.core.scheduler.graph.StageGraph;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.graph.Winners;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.outbox.Events;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/**
 * Keeps one rule true: a partition is needed exactly if it is wanted and the ledger lacks it. A job wants partitions of
 * its last stage, and a needed partition wants what it reads.
 *
 * <p>So a new job's wants spread towards its sources, and stop where the ledger has what is wanted or another job wants it
 * already. A lost output leaves a hole in the ledger, and the same rule finds what must run again. Each event visits only
 * the partitions whose state it changes.
 */
public final class Planner {
    private final StageGraph graph;
    private final WorkTable works;
    private final Attempts attempts;
    private final Events events;
    private final Deque<Span> toReview = new ArrayDeque<>();
    private final Deque<StageWork> toFree = new ArrayDeque<>();

    private long neededPartitions;
    private int lowestPriority = Integer.MAX_VALUE;

    /** Partitions for which the rule may no longer hold. */
    private record Span(StageWork work, int from, int to) {}

    public Planner(StageGraph graph, WorkTable works, Attempts attempts, Events events) {
        this.graph = graph;
        this.works = works;
        this.attempts = attempts;
        this.events = events;
    }

    long neededPartitions() {
        return neededPartitions;
    }

    void add(Job job) {
        StageWork last = works.getOrAdd(job.last());
        if (last.demand().addJob(job)) {
            toReview.add(new Span(last, 0, job.wantedPartitions()));
        }
        if (job.last().ledger().presentCount() > 0) {
            removeOutputsWithoutResults(job.last(), 0, job.spec().partitions());
        }
        replan();
        lowestPriority = Math.min(lowestPriority, job.spec().priority());
        if (job.spec().priority() > lowestPriority) {
            works.takeOver(job);
        }
    }

    void withdraw(Job job) {
        StageWork last = works.get(job.last());
        if (last.demand().removeJob(job) && last.isActive()) {
            toReview.add(new Span(last, 0, job.wantedPartitions()));
        }
        toFree.add(last);
        replan();
        works.disown(job);
    }

    /** Records a success at partitions that are running. Returns those where it replaces an output that was different. */
    List<Integer> publish(StageWork work, Winners winners) {
        StageState stage = work.stage();
        int from = winners.from();
        int to = winners.to();
        List<Integer> changed = graph.publish(stage, winners);
        for (StageState.Edge edge : work.demand().oneToOneReadersFrom(from)) {
            StageWork reader = works.get(edge.consumer());
            reader.partitions().inputArrived(from + edge.offset(), to + edge.offset());
            works.noteChange(reader);
        }
        if (stage.ledger().isComplete()) {
            for (StageState.Edge edge : work.demand().barrierReaders()) {
                StageWork reader = works.get(edge.consumer());
                reader.addIncompleteBarriers(-1);
                works.noteChange(reader);
            }
        }
        dismiss(work, from, to, true);
        if (!winners.success().hasResults() && work.isAskedForResults()) {
            int asked = work.demand().jobs().last().wantedPartitions();
            removeOutputsWithoutResults(stage, from, Math.min(to, asked));
        }
        return changed;
    }

    /** A partition that ran when no job asked for its result has to run again for one that does. */
    private void removeOutputsWithoutResults(StageState stage, int from, int to) {
        for (int partition = from; partition < to; partition++) {
            if (!stage.ledger().hasResult(partition)) {
                removeOutput(stage, partition);
            }
        }
    }

    /** These outputs can no longer be read. Those that are wanted will be computed again. */
    public void lose(List<Output> outputs) {
        for (Output output : outputs) {
            removeOutput(output.stage(), output.partition());
        }
        replan();
    }

    /** Takes an output out of the ledger, if it is there. {@link #replan} must follow. */
    void removeOutput(StageState stage, int partition) {
        if (!stage.ledger().isPresent(partition)) {
            return;
        }
        boolean wasComplete = stage.ledger().isComplete();
        graph.removeOutput(stage, partition);
        StageWork work = works.find(stage);
        if (work == null) {
            return;
        }
        for (StageState.Edge edge : work.demand().oneToOneReadersFrom(partition)) {
            works.get(edge.consumer()).partitions().inputLost(partition + edge.offset());
        }
        if (wasComplete) {
            for (StageState.Edge edge : work.demand().barrierReaders()) {
                works.get(edge.consumer()).addIncompleteBarriers(1);
                attempts.inputsChanged(edge.consumer());
            }
        }
        toReview.add(new Span(work, partition, partition + 1));
    }

    /** Some of the stage's blocks have moved to another executor. */
    public void moved(StageState stage) {
        StageWork work = works.find(stage);
        if (work != null) {
            work.demand().barrierReaders().forEach(edge -> attempts.inputsChanged(edge.consumer()));
        }
    }

    /** Kills the attempts of these partitions, and has them run again. {@link #replan} must follow. */
    void restart(StageWork work, int from, int to) {
        attempts.kill(work.stage(), from, to);
        work.partitions().requeue(from, to);
        works.noteChange(work);
    }

    /** An attempt has ended without running, or without a fault. Its partitions run again unless a twin does. */
    public void requeue(Attempt attempt) {
        if (!attempts.hasLive(attempt.stage(), attempt.partition())) {
            StageWork work = works.get(attempt.stage());
            work.partitions().requeue(attempt.partition(), attempt.end());
            stoppedRunning(work);
        }
    }

    /** Has a needed partition with no live attempt run again, under this constraint. */
    public void retry(StageWork work, int partition, Constraint constraint) {
        work.partitions().retry(partition, constraint);
        stoppedRunning(work);
    }

    /** Keeps a needed partition with no live attempt from running until {@link #retry}. */
    public void delay(StageWork work, int partition) {
        work.partitions().delay(partition);
        stoppedRunning(work);
    }

    private void stoppedRunning(StageWork work) {
        works.noteChange(work);
        keepGangWhole(work);
        replan();
    }

    /** Offers a second attempt at a running partition. */
    public void speculate(StageWork work, int partition, ExecutorState original) {
        work.partitions().offerTwin(partition, new Constraint(Set.of(original), true, 0, false));
        works.noteChange(work);
    }

    /** Makes the rule hold again, and then frees what is no longer used. */
    void replan() {
        for (Span span = toReview.poll(); span != null; span = toReview.poll()) {
            review(span.work, span.from, span.to);
            keepGangWhole(span.work);
        }
        for (StageWork work = toFree.poll(); work != null; work = toFree.poll()) {
            works.freeIfUnread(work);
        }
    }

    private void review(StageWork work, int from, int to) {
        if (!work.isActive() && work.stage().ledger().isComplete()) {
            return;
        }
        if (!work.isActive()
                && work.stage().ledger().presentCount() == 0
                && work.demand().wantsAll()) {
            need(work, 0, work.stage().partitions());
            return;
        }
        for (int start = from, end = from; start < to; start = end) {
            boolean needed = work.partitions().isNeeded(start);
            while (end < to && work.partitions().isNeeded(end) == needed && shouldRun(work, end) != needed) {
                end++;
            }
            if (end == start) {
                end++;
            } else if (needed) {
                dismiss(work, start, end, false);
            } else {
                need(work, start, end);
            }
        }
    }

    private static boolean shouldRun(StageWork work, int partition) {
        return work.demand().wants(partition) && !work.stage().ledger().isPresent(partition);
    }

    /** A gang goes on only while each member is done or running. Otherwise it starts over. */
    private void keepGangWhole(StageWork work) {
        StageState stage = work.stage();
        int running = work.partitions().running();
        if (stage.isGang()
                && work.partitions().needed() > running
                && running + stage.ledger().presentCount() > 0) {
            restart(work, 0, stage.partitions());
            for (int partition = 0; partition < stage.partitions(); partition++) {
                removeOutput(stage, partition);
            }
        }
    }

    private void need(StageWork work, int from, int to) {
        int capacity = work.partitions().capacity();
        if (to > capacity) {
            work.partitions().grow(to);
            if (work.isActive()) {
                extendReach(work, capacity);
            }
        }
        if (!work.isActive()) {
            activate(work);
        }
        work.partitions().need(from, to);
        neededPartitions += to - from;
        countOneToOneWants(work.stage(), from, to, 1);
        works.noteChange(work);
    }

    private void dismiss(StageWork work, int from, int to, boolean done) {
        attempts.kill(work.stage(), from, to);
        work.partitions().dismiss(from, to);
        neededPartitions -= to - from;
        countOneToOneWants(work.stage(), from, to, -1);
        if (!work.isActive()) {
            deactivate(work, done);
        } else if (done && work.partitions().running() == 0 && work.partitions().ready() == 0) {
            attempts.stageWaits(work.stage());
        }
    }

    private void countOneToOneWants(StageState stage, int from, int to, int change) {
        for (int start = from, end; start < to && !stage.inputs().isEmpty(); start = end) {
            end = Math.min(to, stage.endOfSameInputs(start));
            for (StageState.Edge edge : stage.oneToOneInputsOf(start)) {
                Span read = new Span(works.get(edge.producer()), start - edge.offset(), end - edge.offset());
                if (!edge.isBarrier() && read.work.demand().count(read.from, read.to, change)) {
                    toReview.add(read);
                }
            }
        }
    }

    /** Makes the stage a reader of its inputs. */
    private void activate(StageWork work) {
        if (!work.hasOwner()) {
            works.assignOwner(work);
        }
        work.holdInputs(graph, true);
        for (StageState.Edge edge : work.stage().inputs()) {
            StageWork producer = works.getOrAdd(edge.producer());
            if (!edge.isBarrier()) {
                producer.demand().addOneToOneReader(edge, work.partitions().capacity());
                continue;
            }
            work.addIncompleteBarriers(edge.producer().ledger().isComplete() ? 0 : 1);
            if (producer.demand().addBarrierReader(edge)) {
                toReview.add(new Span(producer, 0, edge.producer().partitions()));
            }
        }
    }

    private void extendReach(StageWork work, int oldCapacity) {
        for (StageState.Edge edge : work.stage().inputs()) {
            if (!edge.isBarrier()) {
                Demand demand = works.get(edge.producer()).demand();
                demand.removeOneToOneReader(edge, oldCapacity);
                demand.addOneToOneReader(edge, work.partitions().capacity());
            }
        }
    }

    private void deactivate(StageWork work, boolean complete) {
        work.announceEnd(events, complete);
        attempts.stageEnded(work.stage());
        toFree.add(work);
        for (StageState.Edge edge : work.stage().inputs()) {
            StageWork producer = works.get(edge.producer());
            toFree.add(producer);
            if (!edge.isBarrier()) {
                producer.demand().removeOneToOneReader(edge, work.partitions().capacity());
                continue;
            }
            work.addIncompleteBarriers(edge.producer().ledger().isComplete() ? 0 : -1);
            if (producer.demand().removeBarrierReader(edge)) {
                toReview.add(new Span(producer, 0, edge.producer().partitions()));
            }
        }
    }
}
