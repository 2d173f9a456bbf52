package io.dispatchery.api.event;

/**
 * One run of one partition.
 *
 * @param number how many attempts at the partition came before it
 */
public record AttemptInfo(
        long id, long jobId, long stageId, int partition, int number, String executorId, Purpose purpose) {
    /** Why an attempt was launched. */
    public enum Purpose {
        FIRST,
        /** An earlier attempt did not succeed. */
        RETRY,
        /** An earlier output was lost, or its inputs changed. */
        RECOMPUTATION,
        /** A twin of a slow attempt. */
        SPECULATION
    }

    /** The attempt that comes this many places later in a range. */
    public AttemptInfo plus(int places) {
        return new AttemptInfo(id + places, jobId, stageId, partition + places, number, executorId, purpose);
    }

    /** Prefer this to the constructor, which gains a parameter with each new component. */
    public static Builder builder(long id) {
        return new Builder(id);
    }

    /** A part that is not set is empty or zero, and the purpose is {@code FIRST}. */
    public static final class Builder {
        private final long id;
        private long jobId;
        private long stageId;
        private int partition;
        private int number;
        private String executorId = "";
        private Purpose purpose = Purpose.FIRST;

        private Builder(long id) {
            this.id = id;
        }

        public Builder jobId(long jobId) {
            this.jobId = jobId;
            return this;
        }

        public Builder stageId(long stageId) {
            this.stageId = stageId;
            return this;
        }

        public Builder partition(int partition) {
            this.partition = partition;
            return this;
        }

        public Builder number(int number) {
            this.number = number;
            return this;
        }

        public Builder executorId(String executorId) {
            this.executorId = executorId;
            return this;
        }

        public Builder purpose(Purpose purpose) {
            this.purpose = purpose;
            return this;
        }

        public AttemptInfo build() {
            return new AttemptInfo(id, jobId, stageId, partition, number, executorId, purpose);
        }
    }
}
