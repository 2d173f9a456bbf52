package io.dispatchery.beam.task;

import org.apache.beam.sdk.values.WindowedValue;

/** A step while one attempt runs it. All elements of the attempt are one bundle. */
public interface Operator {
    default void start() throws Exception {}

    void process(WindowedValue<Object> element) throws Exception;

    /** Called after the last element, and before the steps that read this one's outputs are finished. */
    default void finish() throws Exception {}

    /** Called last, also after a failure. */
    default void close() throws Exception {}
}
