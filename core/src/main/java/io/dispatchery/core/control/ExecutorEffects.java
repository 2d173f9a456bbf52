package io.dispatchery.core.control;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.protocol.Message;
import java.util.List;

/** The world outside an executor's state machine. No method blocks, or calls back. */
public interface ExecutorEffects {
    long nanoTime();

    /** Has {@link ExecutorControl#alarm} called once, after this long. */
    void setAlarm(long nanos);

    long usedMemoryBytes();

    void send(Message message);

    /** With {@code measure}, the attempt records its metrics. */
    RunningAttempt start(Assignment assignment, boolean measure);

    void releaseStage(long stageId);

    void removeBlocks(long stageId);

    void removeBlock(BlockId block);

    /** Copies what it can, and then sends {@code BlocksCopied}. */
    void copyBlocks(Holder from, List<BlockId> blocks);

    /** Closes the object that the attempt has kept, if any. */
    void releaseResident(long attemptId);

    void releaseBroadcast(long broadcastId);

    void releaseLoader(long loaderId);

    /** Ends the executor. Called once. */
    void stop(String reason, boolean orderly);
}
