package io.dispatchery.client.io;

import java.io.IOException;

/** Writes records to one file. One thread uses it, and drops it without a call if the attempt fails. */
public interface FormatWriter<T> {
    /** Writes the record as it is now. The caller may change it afterwards. */
    void write(T record) throws IOException;

    /** Writes all that is buffered, and the end of the file. It may close the stream, but need not. */
    void finish() throws IOException;
}
