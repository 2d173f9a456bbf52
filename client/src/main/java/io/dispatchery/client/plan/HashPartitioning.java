package io.dispatchery.client.plan;

import io.dispatchery.task.shuffle.KeyStrategy;
import org.jspecify.annotations.Nullable;

/** Says that each pair of a dataset is in the partition that the hash of its key, under this strategy, chooses. */
public record HashPartitioning(int partitions, @Nullable KeyStrategy<?> strategy) {}
