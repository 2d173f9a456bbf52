package io.dispatchery.core.scheduler.job;

import com.google.common.collect.Iterables;
import io.dispatchery.api.event.Event.JobEnded;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.core.protocol.Ending;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.JobFailure;
import io.dispatchery.core.scheduler.environment.JobObserver;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.outbox.Events;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The jobs that have not ended. It tells each job's observer, and the listeners, of its end. */
public final class JobTable {
    private final Events events;
    private final Clock clock;
    private final Map<Long, Job> active = new LinkedHashMap<>();
    private final Map<String, GroupState> groups = new HashMap<>();
    private final Deque<Job> changed = new ArrayDeque<>();
    private final Deque<Success> toAnnounce = new ArrayDeque<>();

    /** The jobs that have ended while executors still hold attempts of theirs. */
    private final Set<Job> stopping = new LinkedHashSet<>();

    private final Deque<Job> stopped = new ArrayDeque<>();
    private long launches;

    private record Success(JobObserver observer, JobResult result) {}

    public JobTable(Events events, Clock clock) {
        this.events = events;
        this.clock = clock;
    }

    public Job add(long id, JobSpec spec, StageState last, JobObserver observer) {
        GroupState group = groups.get(spec.group().name());
        if (group == null) {
            group = new GroupState(spec.group());
            groups.put(group.name(), group);
        }
        group.addJob(spec.group());
        Job job = new Job(
                id, spec, last, group, observer, clock.now(), spec.parentId() < 0 ? null : find(spec.parentId()));
        if (job.depth() > 0) {
            noteChange(job);
        }
        active.put(id, job);
        return job;
    }

    public @Nullable Job find(long id) {
        return active.get(id);
    }

    /** The oldest subtask of the job that has not ended, or that one's, and so on. If there are nested jobs, it looks at all jobs. */
    public @Nullable Job oldestSubtaskOf(Job job) {
        if (!job.root().hasNestedJobs()) {
            return null;
        }
        Map<Long, Job> oldest = new HashMap<>();
        for (Job other : active.values()) {
            if (other.spec().parentId() >= job.id()) {
                oldest.merge(other.spec().parentId(), other, (one, two) -> one.id() < two.id() ? one : two);
            }
        }
        Job last = null;
        for (Job child = oldest.remove(job.id()); child != null; child = oldest.remove(child.id())) {
            last = child;
        }
        return last;
    }

    public Collection<Job> all() {
        return active.values();
    }

    /** Returns the job that this has not returned for the longest time. There must be a job. */
    public Job nextInRotation() {
        Job job = active.values().iterator().next();
        active.remove(job.id());
        active.put(job.id(), job);
        return job;
    }

    /** The job has this many more attempts on executors, or fewer. */
    public void addAttempts(Job job, int count) {
        if (count > 0) {
            job.launched(++launches);
        }
        job.addAttempts(count);
        job.addActiveAttempts(count);
        if (job.hasEnded() && job.attempts() == 0 && stopping.remove(job)) {
            stopped.add(job);
        }
        noteChange(job);
    }

    /** This many more of the job's attempts have given up their cores, or fewer. They count toward no share meanwhile. */
    public void addSuspended(Job job, int count) {
        job.addActiveAttempts(-count);
        noteChange(job);
    }

    private void noteChange(Job job) {
        if (job.group().isEmpty()) {
            groups.remove(job.group().name(), job.group());
        }
        if (!job.root().equals(changed.peekLast())) {
            changed.add(job.root());
        }
    }

    /** Takes out a root that has ended or whose attempts have changed, and so may have another place in the order. */
    public @Nullable Job pollChanged() {
        return changed.poll();
    }

    public void succeeded(Job job, JobResult result) {
        remove(job, JobStatus.SUCCEEDED, "", "");
        toAnnounce.add(new Success(job.observer(), result));
    }

    public void failed(Job job, JobFailure failure) {
        Ending.Failed thrown = failure.thrown();
        remove(job, JobStatus.FAILED, failure.reason(), thrown == null ? "" : thrown.stackTrace());
        job.observer().failed(failure);
    }

    public void cancelled(Job job) {
        remove(job, JobStatus.CANCELLED, "cancelled", "");
        job.observer().cancelled();
    }

    private void remove(Job job, JobStatus status, String reason, String stackTrace) {
        job.end();
        job.group().removeJob();
        (job.attempts() == 0 ? stopped : stopping).add(job);
        active.remove(job.id());
        noteChange(job);
        if (events.isListening()) {
            events.add(new JobEnded(events.time(), job.id(), status, reason, stackTrace));
        }
    }

    /** Tells of this turn's successes and stops. Waking their callers takes a while, so the executors get their work first. */
    public void announce() {
        for (Success next = toAnnounce.poll(); next != null; next = toAnnounce.poll()) {
            next.observer.succeeded(next.result);
        }
        for (Job job = stopped.poll(); job != null; job = stopped.poll()) {
            job.stop();
        }
    }

    /** Tells every observer of an end, and changes no state. */
    public void abandon(String reason) {
        announce();
        for (Job job : active.values()) {
            job.observer().failed(JobFailure.of(reason));
        }
        for (Job job : Iterables.concat(active.values(), stopping)) {
            job.started();
            job.observer().stopped();
        }
    }
}
