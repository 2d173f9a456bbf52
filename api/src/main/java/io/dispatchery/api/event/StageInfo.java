package io.dispatchery.api.event;

import java.util.List;

/**
 * A stage, and the ids of the stages that it reads.
 *
 * @param cores how many slots each of its attempts takes
 */
public record StageInfo(long id, String name, String kind, int partitions, List<Long> inputs, int cores) {
    /** A stage whose attempts take one slot each. */
    public StageInfo(long id, String name, String kind, int partitions, List<Long> inputs) {
        this(id, name, kind, partitions, inputs, 1);
    }
}
