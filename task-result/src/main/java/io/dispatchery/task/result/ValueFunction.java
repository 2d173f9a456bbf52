package io.dispatchery.task.result;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a {@link ValueTask} computes. */
@FunctionalInterface
public interface ValueFunction extends Serializable {
    /** The arguments are this attempt's own, or else nothing in them can change. */
    @Nullable
    Object apply(List<@Nullable Object> arguments) throws Exception;
}
