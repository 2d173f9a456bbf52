package io.dispatchery.core.scheduler.graph;

import io.dispatchery.api.block.BlockId;

/** What one partition of a stage has published. */
public record Output(StageState stage, int partition) {
    /** Its block, which it must have. */
    public BlockId block() {
        return stage.ledger().block(partition);
    }
}
