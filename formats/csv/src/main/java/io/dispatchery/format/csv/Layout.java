package io.dispatchery.format.csv;

import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the top of a file says about its rows.
 *
 * @param textStart the length of the byte-order mark
 * @param rowsStart the offset of the line below the header, which is exact if the file can be split
 * @param headerLines how many lines come before the rows
 * @param names the columns' names, up to the last one that has one
 * @param fields for each of those columns, the index of its field or {@code RecordType.NONE}
 * @param headerCells how many cells the header has, with the empty ones at its end
 * @param widest the most cells that a row may have, if those beyond the header are empty
 * @param pointInDoubt whether a point in a number might set thousands apart
 * @param headerIsQuoted whether the header's lines hold a quote
 * @param defaults for each field, its value if the file has no column for it
 */
record Layout(
        Charset charset,
        long textStart,
        long rowsStart,
        int headerLines,
        char separator,
        List<String> names,
        List<Integer> fields,
        int headerCells,
        int widest,
        boolean pointInDoubt,
        boolean headerIsQuoted,
        List<@Nullable Object> defaults) {}
