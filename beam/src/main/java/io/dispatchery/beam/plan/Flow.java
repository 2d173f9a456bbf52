package io.dispatchery.beam.plan;

import java.util.Set;

/**
 * A collection of elements in a plan.
 *
 * @param stages those in which its elements come by; there are several after a {@code Flatten}
 * @param depth the most steps that an element has passed in one of them
 */
record Flow(int id, Set<FusedStage> stages, int depth) {
    int partitions() {
        return stages.stream().mapToInt(FusedStage::partitions).sum();
    }

    /** A guess at its size, from the sources that it is made of. */
    long bytes() {
        return (long) stages.stream().mapToDouble(FusedStage::bytes).sum();
    }
}
