package io.dispatchery.client.io;

/**
 * The records of a file that start at a byte from {@code start} to below {@code end}. The offsets may fall anywhere, so a
 * reader skips the record that {@code start} is inside, and reads past {@code end} to finish its last.
 *
 * @param end {@link #END_OF_FILE} in a file's last split
 */
public record FileSplit(InputFile file, long start, long end) {
    public static final long END_OF_FILE = Long.MAX_VALUE;

    /** Whether this is the file's only split, as it always is for a compressed file. */
    public boolean isWholeFile() {
        return start == 0 && end == END_OF_FILE;
    }
}
