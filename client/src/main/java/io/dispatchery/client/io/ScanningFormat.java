package io.dispatchery.client.io;

import java.io.IOException;

/**
 * A format in which a split cannot tell where its first record starts, as in CSV with line breaks in quotes. When the
 * source is listed, a parallel job scans every split but the last of each file that was cut.
 *
 * @param <S> a small summary of a range of bytes, which travels like any value
 */
public interface ScanningFormat<T, S> extends ReadFormat<T> {
    /** Sums up the bytes from the split's start to its end, on an executor. */
    S scan(FileSplit split) throws IOException;

    /** Sums up a file from its start to the end of the next split, on the driver. It must change neither argument. */
    S combine(S before, S next);

    /** Opens a split other than the file's first, which {@link #open(FileSplit)} opens. */
    RecordReader<T> open(FileSplit split, S before) throws IOException;
}
