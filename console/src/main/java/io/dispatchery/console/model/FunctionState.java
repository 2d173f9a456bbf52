package io.dispatchery.console.model;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.event.StageInfo;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The counts of one function's calls. */
@SuppressWarnings("EnumOrdinal") // Arrays by ordinal keep the work for each call small.
public final class FunctionState {
    /** The one stage that stands for those of all its calls. It has the id of the first. */
    final StageInfo stage;

    private final Instant start;
    private final boolean copies;
    private final long[] ended = new long[JobStatus.values().length];
    private long unfinished;
    private long attempts;
    private String waiting = "";
    private @Nullable Json lastFailure;

    FunctionState(String name, StageInfo first, Instant start, boolean copies) {
        this.stage = new StageInfo(first.id(), name, first.kind(), 0, List.of(), first.cores());
        this.start = start;
        this.copies = copies;
    }

    public String name() {
        return stage.name();
    }

    /** When its first call was submitted. */
    public Instant start() {
        return start;
    }

    /** Whether it moves values to or from the driver, and so is none of the user's. */
    public boolean copies() {
        return copies;
    }

    public long unfinished() {
        return unfinished;
    }

    public long ended(JobStatus status) {
        return ended[status.ordinal()];
    }

    public long ended() {
        return ended(JobStatus.SUCCEEDED) + ended(JobStatus.FAILED) + ended(JobStatus.CANCELLED);
    }

    /** Why its calls wait. It is empty while one of them has an attempt. */
    public String waiting() {
        return hasAttempts() ? "" : waiting;
    }

    boolean hasAttempts() {
        return attempts > 0;
    }

    void addAttempts(int change) {
        attempts += change;
    }

    void jobStarted() {
        unfinished++;
    }

    void jobWaits(String reason) {
        waiting = Text.reason(reason);
    }

    void jobLeft() {
        waiting = --unfinished == 0 ? "" : waiting;
    }

    void callEnded(Event.JobEnded job) {
        ended[job.status().ordinal()]++;
        if (job.status() == JobStatus.FAILED) {
            lastFailure = new Json()
                    .put("job", job.jobId())
                    .put("reason", Text.reason(job.reason()))
                    .put("stackTrace", Text.reason(job.stackTrace()));
        }
    }

    /** Adds to the view of its stage, of which this many attempts hold a slot. */
    Json addTo(Json view, int running) {
        Json calls = new Json()
                .put("WAITING", Math.max(0, unfinished - running))
                .put("RUNNING", Math.min(unfinished, running));
        for (JobStatus status : JobStatus.values()) {
            calls.put(status.name(), ended(status));
        }
        return view.put("calls", calls)
                .put("copies", copies ? true : null)
                .put("waiting", waiting().isEmpty() ? null : waiting)
                .put("failure", lastFailure);
    }
}
