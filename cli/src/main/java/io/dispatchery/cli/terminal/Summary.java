package io.dispatchery.cli.terminal;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.JobStatus;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.console.model.FunctionState;
import io.dispatchery.console.model.Functions;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A whole run in one line: how much ran, and whatever went wrong on the way. An error that a retry hid follows it. */
final class Summary {
    private final Set<String> executors = new HashSet<>();
    private final Functions functions = new Functions();
    private Instant start = Instant.EPOCH;
    private Instant end = Instant.EPOCH;
    private long jobs;
    private long failedJobs;
    private long cancelledJobs;
    private long tasks;
    private long failedAttempts;
    private long recomputed;
    private long lostExecutors;
    private long spilledBytes;
    private long lostEvents;
    private boolean lastJobFailed;
    private Event.@Nullable AttemptThrew firstThrow;

    void add(Event event) {
        Event folded = functions.fold(event);
        if (folded instanceof Event.AttemptEnded ended) {
            attemptEnded(ended);
        } else if (event instanceof Event.AttemptThrew threw && firstThrow == null) {
            firstThrow = threw;
        } else if (event instanceof Event.JobEnded ended) {
            end = ended.time();
            lastJobFailed = ended.status() == JobStatus.FAILED;
            if (folded != null) {
                jobs++;
                failedJobs += lastJobFailed ? 1 : 0;
                cancelledJobs += ended.status() == JobStatus.CANCELLED ? 1 : 0;
            }
        } else if (event instanceof Event.ExecutorAdded added) {
            executors.add(added.executor().id());
        } else if (event instanceof Event.ExecutorRemoved removed) {
            lostExecutors += executors.remove(removed.executorId()) ? 1 : 0;
        } else if (event instanceof Event.ApplicationStarted started) {
            start = started.time();
        } else if (event instanceof Event.EventsLost lost) {
            lostEvents += lost.count();
        }
    }

    /** None if no job ran, or if the last one failed, since its error is then the one message. */
    Optional<String> line() {
        long calls = 0;
        long called = 0;
        long failedCalls = 0;
        long cancelledCalls = 0;
        for (FunctionState function : functions.all()) {
            if (!function.copies()) {
                calls += function.ended();
                called++;
                failedCalls += function.ended(JobStatus.FAILED);
                cancelledCalls += function.ended(JobStatus.CANCELLED);
            }
        }
        if (jobs + calls == 0 || lastJobFailed) {
            return Optional.empty();
        }
        String atLeast = lostEvents > 0 ? "at least " : "";
        StringJoiner work = new StringJoiner(", ");
        if (jobs > 0) {
            work.add(plural(jobs, "job")).add(atLeast + plural(tasks, "task"));
        }
        if (calls > 0) {
            work.add(atLeast + plural(calls, "call") + " of " + plural(called, "function"));
        }
        StringJoiner troubles = new StringJoiner(", ", "; ", "").setEmptyValue("");
        mention(troubles, failedJobs, "job", "failed");
        mention(troubles, cancelledJobs, "job", "cancelled");
        mention(troubles, failedCalls, "call", "failed");
        mention(troubles, cancelledCalls, "call", "cancelled");
        mention(troubles, failedAttempts, "attempt", "failed");
        mention(troubles, lostExecutors, "executor", "left");
        mention(troubles, recomputed, "task", "recomputed");
        if (spilledBytes > 0) {
            troubles.add((((spilledBytes - 1) >> 20) + 1) + " MiB spilled");
        }
        return Optional.of(work + " in " + seconds(Duration.between(start, end)) + troubles
                + (failedJobs + failedCalls > 0 ? "" : describeFirstThrow()));
    }

    /** For a run in which nothing failed, since a failed job or call has told its own error. */
    private String describeFirstThrow() {
        return firstThrow == null
                ? ""
                : "\nThe first attempt that threw, at partition "
                        + firstThrow.attempt().partition() + " of job "
                        + firstThrow.attempt().jobId() + ": " + firstThrow.stackTrace();
    }

    static String seconds(Duration duration) {
        long tenths = Math.max(0, duration.toMillis() + 50) / 100;
        return tenths / 10 + "." + tenths % 10 + " s";
    }

    private void attemptEnded(Event.AttemptEnded ended) {
        if (ended.status() == AttemptStatus.FAILED) {
            failedAttempts++;
        } else if (ended.status() == AttemptStatus.SUCCEEDED) {
            tasks += ended.attempt().jobId() == Functions.NO_JOB ? 0 : 1;
            recomputed += ended.attempt().purpose() == AttemptInfo.Purpose.RECOMPUTATION ? 1 : 0;
        }
        spilledBytes += ended.metrics().get(Metric.SPILLED_BYTES);
    }

    private static void mention(StringJoiner troubles, long count, String noun, String what) {
        if (count > 0) {
            troubles.add(plural(count, noun) + " " + what);
        }
    }

    private static String plural(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }
}
