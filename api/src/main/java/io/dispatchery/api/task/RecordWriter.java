package io.dispatchery.api.task;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes objects to one segment of an attempt's output. Used by one thread at a time, and need not be closed. */
@FunctionalInterface
public interface RecordWriter {
    /** The record is captured now: later changes to it do not show. */
    void write(@Nullable Object record) throws IOException;
}
