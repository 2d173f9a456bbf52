package io.dispatchery.core.scheduler.cluster;

/** The tasks of one queue, as far as the growth of the fleet depends on them. */
public interface Backlog {
    /** How many tasks wait, counted no further than this. */
    long count(long most);

    /** The earliest turn of the jobs that wait. There must be one. */
    Turn turn();

    /**
     * A job's turn for a place in the fleet, by its priority and then its age. The policy's ranks are left out: they change
     * with every launch, and jobs would keep taking executors from each other.
     */
    record Turn(int priority, long jobId) implements Comparable<Turn> {
        @Override
        public int compareTo(Turn other) {
            return priority != other.priority
                    ? Integer.compare(other.priority, priority)
                    : Long.compare(jobId, other.jobId);
        }
    }
}
