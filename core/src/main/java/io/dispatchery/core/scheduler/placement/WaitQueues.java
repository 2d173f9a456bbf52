package io.dispatchery.core.scheduler.placement;

import static java.util.Objects.requireNonNull;

import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.cluster.Growth;
import io.dispatchery.core.scheduler.cluster.Membership;
import io.dispatchery.core.scheduler.job.Job;
import io.dispatchery.core.scheduler.plan.Constraint;
import io.dispatchery.core.scheduler.plan.StageWork;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToLongBiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The work that is ready, in one queue for each set of requirements. A turn looks only at the first job of each queue that
 * some executor could serve, however many jobs wait behind it.
 */
final class WaitQueues {
    private final Membership members;
    private final Growth growth;
    private final ToLongBiFunction<WaitQueue, Long> counter;
    private final Map<Requirements, WaitQueue> byRequirements = new LinkedHashMap<>();
    private final Map<Job, List<WaitQueue.Entry>> byJob = new HashMap<>();

    /** The queues that have candidates. */
    private final List<WaitQueue> served = new ArrayList<>();

    /** The first entry of each queue that has candidates, and has not been passed over in this turn. */
    private final NavigableSet<WaitQueue.Entry> heads = new TreeSet<>();

    private final Set<WaitQueue> passedOver = new HashSet<>();
    private final Set<WaitQueue> emptied = new LinkedHashSet<>();
    private long nextId;

    /** @param counter counts the partitions that wait in a queue, no further than the number that it is given */
    WaitQueues(Membership members, Growth growth, ToLongBiFunction<WaitQueue, Long> counter) {
        this.members = members;
        this.growth = growth;
        this.counter = counter;
    }

    List<WaitQueue> served() {
        return served;
    }

    Collection<WaitQueue> all() {
        return byRequirements.values();
    }

    List<WaitQueue.Entry> of(Job job) {
        return byJob.getOrDefault(job, List.of());
    }

    /** Lines the stage up for its owner's root, unless it is in that queue already. */
    void add(StageWork work, Constraint constraint, Ranks ranks, long now) {
        WaitQueue queue = queueFor(Requirements.of(work.stage(), constraint));
        Job job = work.owner().root();
        List<WaitQueue.Entry> entries = byJob.get(job);
        if (entries == null) {
            entries = new ArrayList<>(1);
            byJob.put(job, entries);
        }
        for (int i = 0; i < entries.size(); i++) {
            if (entries.get(i).queue() == queue
                    && entries.get(i).depth() == work.owner().depth()) {
                // The entry may still hold the stage's earlier work, which was freed and sorts as this one does.
                entries.get(i).stages().remove(work);
                entries.get(i).stages().add(work);
                return;
            }
        }
        unlist(queue);
        WaitQueue.Entry entry = queue.add(job, work.owner().depth(), ranks, now);
        list(queue);
        entry.stages().add(work);
        entries.add(entry);
    }

    private WaitQueue queueFor(Requirements requirements) {
        WaitQueue queue = byRequirements.get(requirements);
        if (queue == null) {
            queue = new WaitQueue(nextId++, requirements, growth, counter);
            byRequirements.put(requirements, queue);
            queue.candidates().choose(members);
            noteCandidates(queue);
        }
        return queue;
    }

    private void noteCandidates(WaitQueue queue) {
        if (queue.candidates().all().isEmpty()) {
            queue.notBlocked();
        } else {
            served.add(queue);
        }
    }

    /** Takes the stage out of the entry, and the entry out of its queue if that was its last. */
    void remove(WaitQueue.Entry entry, StageWork work) {
        entry.stages().remove(work);
        if (entry.stages().isEmpty()) {
            List<WaitQueue.Entry> entries = requireNonNull(byJob.get(entry.job()));
            entries.remove(entry);
            if (entries.isEmpty()) {
                byJob.remove(entry.job());
            }
            leaveQueue(entry);
        }
    }

    void remove(Job job) {
        List<WaitQueue.Entry> entries = byJob.remove(job);
        if (entries != null) {
            entries.forEach(this::leaveQueue);
        }
    }

    private void leaveQueue(WaitQueue.Entry entry) {
        WaitQueue queue = entry.queue();
        unlist(queue);
        queue.remove(entry);
        list(queue);
        if (queue.isEmpty()) {
            queue.notBlocked();
            emptied.add(queue);
        }
    }

    void rerank(Job job, Ranks ranks) {
        List<WaitQueue.Entry> entries = of(job);
        for (int i = 0; i < entries.size() && entries.get(i).rank() != ranks.job(); i++) {
            WaitQueue queue = entries.get(i).queue();
            unlist(queue);
            queue.rerank(entries.get(i), ranks.job());
            list(queue);
        }
        for (int i = 0; i < served.size(); i++) {
            WaitQueue queue = served.get(i);
            if (queue.has(job.group())) {
                unlist(queue);
                queue.rerank(job.group(), ranks.group());
                list(queue);
            }
        }
    }

    /** The entry whose turn it is, if any can be served. */
    WaitQueue.@Nullable Entry first() {
        return heads.isEmpty() ? null : heads.first();
    }

    /** The queue's first entry has found no room, so the queue has no further turn until {@link #endTurn}. */
    void passOver(WaitQueue queue) {
        unlist(queue);
        passedOver.add(queue);
    }

    void endTurn() {
        if (!passedOver.isEmpty()) {
            List<WaitQueue> again = new ArrayList<>(passedOver);
            passedOver.clear();
            for (WaitQueue queue : again) {
                list(queue);
            }
        }
    }

    private void unlist(WaitQueue queue) {
        if (!queue.isEmpty()) {
            heads.remove(queue.first());
        }
    }

    private void list(WaitQueue queue) {
        if (!queue.isEmpty() && !queue.candidates().all().isEmpty() && !passedOver.contains(queue)) {
            heads.add(queue.first());
        }
    }

    /** Brings each queue's candidates up to date, if executors have come, gone or been excluded. */
    void followMembership() {
        List<ExecutorState> changed = members.takeChanged();
        if (!changed.isEmpty()) {
            served.clear();
            heads.clear();
            for (WaitQueue queue : byRequirements.values()) {
                queue.candidates().follow(members, changed);
                noteCandidates(queue);
                list(queue);
            }
        }
    }

    /** The executor's attempts have changed. */
    void update(ExecutorState executor) {
        for (int i = 0; i < served.size(); i++) {
            served.get(i).candidates().update(executor);
        }
    }

    /** Drops the queues that are empty. They last until a tick, since the next job is likely to need the same. */
    void tick() {
        emptied.removeIf(queue -> !queue.isEmpty());
        if (!emptied.isEmpty()) {
            for (WaitQueue queue : emptied) {
                byRequirements.remove(queue.requirements());
                growth.close(queue.shortage());
            }
            served.removeAll(emptied);
            emptied.clear();
        }
    }

    boolean isEmpty() {
        return byJob.isEmpty();
    }
}
