package io.dispatchery.beam.task;

import org.apache.beam.sdk.values.WindowedValue;

/** Takes the elements of a collection to all the steps that read it. */
public interface Receiver {
    void accept(WindowedValue<Object> element);
}
