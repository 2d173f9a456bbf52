package io.dispatchery.api.event;

/**
 * One line that an executor printed, without its line break. The job, stage, partition and attempt are {@link #NONE} for a
 * line from a thread that runs no task.
 */
public record OutputLine(String executorId, long jobId, long stageId, int partition, long attemptId, String text) {
    public static final int NONE = -1;
}
