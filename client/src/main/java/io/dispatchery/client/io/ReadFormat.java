package io.dispatchery.client.io;

import io.dispatchery.api.task.PermanentFailureException;
import java.io.IOException;
import java.io.Serializable;

/**
 * How to read records from part of a file. {@code FileSource} does the rest. It travels to the executors, and its methods
 * may be called by several threads at once. Bad content is a {@link PermanentFailureException} that names the file and
 * the place; an {@link IOException} of the format's own counts as bad content too.
 */
@FunctionalInterface
public interface ReadFormat<T> extends Serializable {
    /** Opens a split, on an executor. An empty file has a split too. */
    RecordReader<T> open(FileSplit split) throws IOException;

    /** Whether the file may be cut. The driver asks only about a file that it would cut, and never a compressed one. */
    default boolean canSplit(InputFile file) throws IOException {
        return true;
    }

    /** Whether compressed files are decompressed and archives refused. If not, the format gets the stored bytes. */
    default boolean decompresses() {
        return true;
    }
}
