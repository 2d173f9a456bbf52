package io.dispatchery.api.event;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.metrics.Measurements;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Something that happened. More kinds may come, so ignore those that you do not know. */
public sealed interface Event {
    /** When the driver learned of it. For display only. */
    Instant time();

    /** Hands over this event or, if it is about a range, one event for each of its attempts. */
    default void expand(Consumer<? super Event> consumer) {
        consumer.accept(this);
    }

    /** The settings are those in force, defaults included, with secrets hidden. */
    record ApplicationStarted(Instant time, String applicationId, String name, Map<String, String> settings)
            implements Event {}

    record ApplicationEnded(Instant time) implements Event {}

    record ExecutorAdded(Instant time, ExecutorInfo executor) implements Event {}

    /**
     * May come again for the same executor, once the backend knows the reason better. Does not come for those that stop
     * with the application.
     */
    record ExecutorRemoved(Instant time, String executorId, String reason) implements Event {}

    /** A heartbeat: how much heap the executor uses, and the metrics so far of its running attempts, by their ids. */
    record ExecutorReported(Instant time, String executorId, long usedMemoryBytes, Map<Long, Measurements> attempts)
            implements Event {}

    /**
     * The stages are those that it has to run and their direct inputs, each after its own inputs. A stage that another job
     * is running already is listed without its inputs.
     */
    record JobStarted(Instant time, long jobId, String name, List<StageInfo> stages, Map<String, String> properties)
            implements Event {}

    /** The job has no attempt on any executor. Comes again if the reason changes. */
    record JobWaiting(Instant time, long jobId, String reason) implements Event {}

    /** The reason is empty after a success. The stack trace is that of the user's exception, or empty. */
    record JobEnded(Instant time, long jobId, JobStatus status, String reason, String stackTrace) implements Event {}

    /** The stage has this many partitions to run. Comes again if a finished stage has to recompute some. */
    record StageStarted(Instant time, long jobId, StageInfo stage, int partitionsToRun) implements Event {}

    /** The stage has nothing more to run: it is complete, or else no job needs it any longer. */
    record StageEnded(Instant time, long stageId, boolean complete) implements Event {}

    /** The attempt was sent to its executor, where it may wait briefly for a slot. */
    record AttemptLaunched(Instant time, AttemptInfo attempt) implements Event {}

    /** Comes once for each launched attempt. The reason is empty after a success. */
    record AttemptEnded(Instant time, AttemptInfo attempt, AttemptStatus status, String reason, Measurements metrics)
            implements Event {}

    /**
     * Stands for the {@link AttemptLaunched} of {@code count} attempts with consecutive ids and partitions. Only a listener
     * that {@linkplain Listener#takesRanges takes ranges} hears it.
     */
    record RangeLaunched(Instant time, AttemptInfo first, int count) implements Event {
        @Override
        public void expand(Consumer<? super Event> consumer) {
            for (int i = 0; i < count; i++) {
                consumer.accept(new AttemptLaunched(time, first.plus(i)));
            }
        }
    }

    /**
     * Stands for the {@link AttemptEnded} of {@code count} consecutive attempts of one launch, which may end in several
     * ranges and single attempts. They never started, or else each succeeded within 0.1 ms, and they differ only in their
     * times. Only a listener that {@linkplain Listener#takesRanges takes ranges} hears it.
     *
     * @param sums the metrics of all the attempts together, of which each has an even {@linkplain Measurements#share share}
     */
    record RangeEnded(
            Instant time, AttemptInfo first, int count, AttemptStatus status, String reason, Measurements sums)
            implements Event {
        @Override
        public void expand(Consumer<? super Event> consumer) {
            for (int i = 0; i < count; i++) {
                consumer.accept(new AttemptEnded(time, first.plus(i), status, reason, sums.share(i, i + 1, count)));
            }
        }
    }

    /**
     * Comes just before the end of an attempt that threw, whether or not its task is tried again.
     *
     * @param lastLines the end of what the attempt printed
     */
    record AttemptThrew(Instant time, AttemptInfo attempt, String stackTrace, List<String> lastLines)
            implements Event {}

    /**
     * Where an attempt is that has run for long. Comes again if that changes.
     *
     * @param state what its thread is doing, such as the lock that it waits for
     * @param frames as in a stack trace, the innermost first
     */
    record AttemptStack(Instant time, AttemptInfo attempt, long runNanos, String state, List<String> frames)
            implements Event {}

    /**
     * More samples of the stage's running attempts, to be added to the earlier ones.
     *
     * @param stacks how often each stack was seen. A stack lists methods as {@code class.method}, the outermost first.
     */
    record StageSampled(Instant time, long stageId, Map<List<String>, Integer> stacks) implements Event {}

    /**
     * What an executor's tasks have printed.
     *
     * @param omitted how many lines it has left out since the last such event, to keep to its rate
     */
    record OutputPrinted(Instant time, String executorId, List<OutputLine> lines, long omitted) implements Event {}

    /** This listener has missed this many events since it was last told. A range counts once for each attempt. */
    record EventsLost(Instant time, long count) implements Event {}
}
