package io.dispatchery.core.executor;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.task.DecodedSegment;
import io.dispatchery.api.task.TaskInput;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.control.Assignment;
import java.io.InputStream;

/** An attempt's input from the blocks of a stage that is no value. */
record BlockInput(Assignment.Producers producers, AttemptContext context) implements TaskInput {
    @Override
    public InputStream read(int segment) {
        return context.read(producers.locations(), producers.from(), producers.to(), segment);
    }

    @Override
    public InputStream read(int segment, int fromPartition, int toPartition) {
        return context.read(
                producers.locations(), nearestProducer(fromPartition), nearestProducer(toPartition), segment);
    }

    /** The partition's index in the locations, within the bounds of those that this attempt depends on. */
    private int nearestProducer(int partition) {
        return Math.max(
                producers.from(),
                Math.min(producers.to(), partition - producers.locations().first()));
    }

    @Override
    public DecodedSegment decoded(int segment) {
        Locations locations = producers.locations();
        int holder =
                producers.to() - producers.from() == 1 ? locations.holderOf()[producers.from()] : Locations.MISSING;
        return holder >= 0 && locations.holders().get(holder).executorId().equals(context.executorId())
                ? context.decoded(new BlockId(locations.stageId(), locations.attemptOf()[producers.from()]), segment)
                : DecodedSegment.NONE;
    }
}
