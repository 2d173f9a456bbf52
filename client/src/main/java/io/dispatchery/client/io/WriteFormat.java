package io.dispatchery.client.io;

import io.dispatchery.api.task.PermanentFailureException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;

/**
 * How to write records to one stream. {@code FileSink} does the rest. It travels to the executors. A record that it cannot
 * write is a {@link PermanentFailureException}.
 */
public interface WriteFormat<T> extends Serializable {
    /** What the names of its files end in, such as {@code .csv}. */
    String extension();

    /** Starts a file, on an executor. The stream is buffered. A file may get no record at all. */
    FormatWriter<T> open(OutputStream stream) throws IOException;

    /** How many files a task may write at once when it splits its output by a key. Large buffers call for few. */
    default int maxOpenFiles() {
        return 16;
    }

    /** Whether its files may be compressed whole. A format that is read by random access says no. */
    default boolean isCompressible() {
        return true;
    }
}
