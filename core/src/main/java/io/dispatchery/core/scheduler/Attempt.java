package io.dispatchery.core.scheduler;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.event.AttemptInfo;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An attempt that an executor holds. It keeps its slot until the executor reports it, even after it was killed.
 *
 * <p>It stands for the attempts that follow it in its launch too, until something sets one apart: a kill, a twin, or an
 * outcome of its own. So small tasks that simply succeed cost the driver no object each.
 */
final class Attempt {
    final Launch launch;
    final JobState job;
    final StageState stage;
    final ExecutorData executor;

    // These three change when its front is cut off.
    long id;
    int partition;
    int count;

    /** The next attempt at the same partition that is not killed. */
    @Nullable
    Attempt twin;

    /** Once set, whatever the attempt reports is ignored. */
    boolean killed;

    long killedAt;
    boolean ended;

    record Launch(
            JobState job,
            StageState stage,
            ExecutorData executor,
            int number,
            AttemptInfo.Purpose purpose,
            Map<String, List<String>> resources,
            long time,
            long expectedNanos) {}

    Attempt(Launch launch, long id, int partition, int count) {
        this.launch = launch;
        this.job = launch.job;
        this.stage = launch.stage;
        this.executor = launch.executor;
        this.id = id;
        this.partition = partition;
        this.count = count;
    }

    /** Returns the first few, and from now on stands for the rest. */
    Attempt cutFront(int few) {
        Attempt front = new Attempt(launch, id, partition, few);
        id += few;
        partition += few;
        count -= few;
        return front;
    }

    long lastId() {
        return id + count - 1;
    }

    /** The partition after its last. */
    int end() {
        return partition + count;
    }

    BlockId block() {
        return new BlockId(stage.id, id);
    }

    @Override
    public String toString() {
        return "task " + partition + " of " + stage.spec;
    }
}
