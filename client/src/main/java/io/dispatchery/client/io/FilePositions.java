package io.dispatchery.client.io;

import java.io.IOException;
import java.util.Locale;

/** Words for the {@linkplain RecordReader#describePosition position of a record} in a file. */
public final class FilePositions {
    /** A failure waits for the lines before its split to be counted, so no more bytes than this are read for that. */
    private static final long MOST_COUNTED_BYTES = 4L << 30;

    private FilePositions() {}

    /** Gives {@code row 1,200 of FILE} for the unit {@code row}. */
    public static String of(String unit, long number, String file) {
        return String.format(Locale.ROOT, "%s %,d of %s", unit, number, file);
    }

    /** As {@link #of}, for a number that is counted from 1 at this offset, and not at the start of the file. */
    public static String from(long offset, String unit, long number, String file) {
        return offset == 0
                ? of(unit, number, file)
                : String.format(Locale.ROOT, "%s %,d, counted from byte %,d, of %s", unit, number, offset, file);
    }

    /** The line with this number, where the one at the offset is 1. It reads up to 4 GiB for the number in the file. */
    public static String line(InputFile file, long offset, long number) throws IOException {
        return offset == 0 || offset > MOST_COUNTED_BYTES
                ? from(offset, "line", number, file.name())
                : of("line", file.lineAt(offset) + number - 1, file.name());
    }
}
