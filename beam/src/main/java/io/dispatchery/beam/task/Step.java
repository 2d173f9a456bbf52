package io.dispatchery.beam.task;

import java.io.Serializable;
import java.util.List;

/** What a stage does with the elements of a collection. Each attempt has its own copy. */
public interface Step extends Serializable {
    /** Called when the first element comes, so never in a partition that has none. */
    Operator open(Attempt attempt, List<Receiver> outputs) throws Exception;
}
