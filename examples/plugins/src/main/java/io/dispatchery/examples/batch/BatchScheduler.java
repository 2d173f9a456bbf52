package io.dispatchery.examples.batch;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Stands for the client library of a site's batch scheduler, whose machines share a file system with the driver. */
public interface BatchScheduler {
    /**
     * Queues a job and returns its id. The listener is called on any thread, perhaps before this returns. It may hear
     * the same event again, or an old one after a newer.
     *
     * @throws IOException if the scheduler will not take the job
     */
    String submit(Job job, Consumer<Event> listener) throws IOException;

    /** Ends a job by force, and returns once it has ended. Does nothing for one that already has. */
    void cancel(String jobId);

    /** The command is run with no shell. Only the job's owner can read its environment. */
    record Job(List<String> command, Map<String, String> environment, int cores, long memoryBytes, int gpus) {}

    record Event(State state, String reason) {}

    enum State {
        QUEUED,
        /** It was queued, but will never start. */
        REFUSED,
        RUNNING,
        /** It will be pre-empted in ten seconds. Not every pre-emption is announced. */
        WARNED,
        PREEMPTED,
        ENDED
    }
}
