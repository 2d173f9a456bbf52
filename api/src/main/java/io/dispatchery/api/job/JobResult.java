package io.dispatchery.api.job;

import java.util.List;

/**
 * What the winning attempts of a job published.
 *
 * @param results those of the last stage, in partition order
 * @param updates one entry for each stage that the job depends on and whose winners updated an accumulator, unless
 *     those updates were {@linkplain JobHandle#acknowledgeUpdates acknowledged}
 */
public record JobResult(List<byte[]> results, List<StageUpdates> updates) {
    /**
     * All accumulator updates of one stage, in partition order.
     *
     * @param lasting whether the stage outlives this job. If so, a later job may give its updates again, and those
     *     replace these.
     * @param edition how many jobs gave updates of this stage before
     */
    public record StageUpdates(long stageId, Stage stage, boolean lasting, long edition, List<Update> updates) {}

    /** What one winning attempt added to one accumulator. */
    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes, never compared.
    public record Update(long accumulatorId, byte[] value) {}
}
