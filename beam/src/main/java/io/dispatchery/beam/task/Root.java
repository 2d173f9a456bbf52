package io.dispatchery.beam.task;

import java.io.Serializable;

/** Where the elements of a stage come from. */
public interface Root extends Serializable {
    /** Hands over all elements of the attempt's partition. */
    void read(Attempt attempt, Receiver output) throws Exception;
}
