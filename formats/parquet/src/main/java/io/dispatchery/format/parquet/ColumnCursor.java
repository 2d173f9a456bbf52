package io.dispatchery.format.parquet;

import static java.util.Objects.requireNonNull;

import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Batch;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/**
 * Walks the entries of one column. An entry has a repetition level, a definition level and, if the latter is the
 * highest, a value. They are taken either one by one, or in whole blocks.
 */
final class ColumnCursor {
    static final int BLOCK = 512;

    /** The first values of a dictionary are converted once. Keeping all of them would cost too much memory. */
    private static final int KEPT_VALUES = 1 << 15;

    private final ColumnDescriptor column;
    private final Pages pages;
    private final Conversion conversion;
    private final boolean valuesAreShared;
    private final int defined;

    private final int[] repetitions = new int[BLOCK];
    private final int[] definitions = new int[BLOCK];
    private final int[] indexes = new int[BLOCK];
    private final long[] raw = new long[BLOCK];
    private @Nullable Object[] values = new Object[0];
    private int entry;
    private int entries;

    /** How many entries of the block have their values. The next one has the fault, which is thrown when it is taken. */
    private int converted;

    private @Nullable BadValueException fault;

    private long leftInChunk;
    private int leftInPage;
    private @Nullable Runs repetitionRuns;
    private @Nullable Runs definitionRuns;
    private @Nullable Runs indexRuns;
    private @Nullable RawValues rawValues;

    private long[] dictionary = new long[0];
    private byte[] dictionaryBytes = new byte[0];
    private Object[] kept = new Object[0];

    /** @param valuesAreShared whether the converted values are immutable, so that records may share one */
    ColumnCursor(ColumnDescriptor column, Pages pages, Conversion conversion, boolean valuesAreShared) {
        this.column = column;
        this.pages = pages;
        this.conversion = conversion;
        this.valuesAreShared = valuesAreShared;
        this.defined = column.getMaxDefinitionLevel();
    }

    /** Moves to the start of the column in a row group. */
    void open(RowGroup group) throws IOException {
        List<String> path = List.of(column.getPath());
        for (ColumnChunk chunk : group.getColumns()) {
            ColumnMetaData metadata = chunk.getMeta_data();
            if (metadata.getPath_in_schema().equals(path) && !chunk.isSetFile_path()) {
                pages.open(metadata);
                leftInChunk = metadata.getNum_values();
                dictionary = new long[0];
                kept = new Object[0];
                return;
            }
        }
        throw new IOException("a row group lacks the column " + String.join(".", path));
    }

    boolean hasMore() {
        return entry < entries || leftInChunk > 0;
    }

    int definition() throws IOException {
        if (entry == entries) {
            decodeBlock();
        }
        return definitions[entry];
    }

    /** The next entry's repetition level, which is 0 at the end of the row group as at the start of a row. */
    int repetition() throws IOException {
        if (!hasMore()) {
            return 0;
        } else if (entry == entries) {
            decodeBlock();
        }
        return repetitions[entry];
    }

    /** Passes the next entry, and returns its value or null. */
    @Nullable
    Object take() throws IOException {
        if (entry >= converted) {
            refill();
        }
        return values[entry++];
    }

    private void refill() throws IOException {
        if (entry == entries) {
            decodeBlock();
        }
        if (entry == converted) {
            throw fault();
        }
    }

    /** How many entries one block could have now. A block lies within a page. */
    int available() throws IOException {
        if (leftInChunk <= 0) {
            throw new IOException("a column has fewer values than its row group has rows");
        }
        while (leftInPage <= 0) {
            readPage();
        }
        return Math.min(BLOCK, leftInPage);
    }

    private void decodeBlock() throws IOException {
        entries = available();
        entry = 0;
        values = takeObjects(entries);
    }

    /** Decodes a block of this many entries. Only the first {@link #sound} of them are valid. */
    @Nullable
    Object[] takeObjects(int count) throws IOException {
        int present = decodeLevels(count);
        // Storing into an array that is still young costs the collector least.
        @Nullable Object[] dense = new Object[count];
        converted = convert(dense, present);
        return present < count ? spread(dense) : dense;
    }

    /** As {@link #takeObjects}, for a primitive field. The next block overwrites the array. */
    long[] takeBits(int count, Class<?> primitive) throws IOException {
        int present = decodeLevels(count);
        byte[] bytes = dictionaryBytes;
        if (indexRuns != null) {
            indexRuns.read(indexes, present);
            for (int i = 0; i < present; i++) {
                raw[i] = dictionary[indexes[i]];
            }
        } else {
            bytes = readRaw(present);
        }
        int beforeNull = present == count ? count : 0;
        while (beforeNull < count && definitions[beforeNull] >= defined) {
            beforeNull++;
        }
        fault = beforeNull < count ? BadValueException.noValue(primitive) : null;
        try {
            for (converted = conversion.keepsBits() ? beforeNull : 0; converted < beforeNull; converted++) {
                raw[converted] = Batch.bitsOf(conversion.convert(raw[converted], bytes));
            }
        } catch (BadValueException e) {
            fault = e;
        }
        return raw;
    }

    /** How many entries of the last block come before one that does not fit. */
    int sound() {
        return converted;
    }

    BadValueException fault() {
        return requireNonNull(fault);
    }

    /** Returns how many of the entries have a value. */
    private int decodeLevels(int count) throws IOException {
        leftInPage -= count;
        leftInChunk -= count;
        if (repetitionRuns != null) {
            repetitionRuns.read(repetitions, count);
        }
        if (definitionRuns == null) {
            return count;
        }
        definitionRuns.read(definitions, count);
        return count(definitions, count, defined);
    }

    /** Decodes this many values that are not in a dictionary, and returns the bytes that they refer to. */
    private byte[] readRaw(int count) throws IOException {
        if (rawValues != null) {
            rawValues.read(raw, count);
            return rawValues.bytes();
        } else if (count > 0) {
            throw new IOException("a page lacks its values");
        }
        return pages.bytes();
    }

    private static int count(int[] levels, int length, int highest) {
        int below = 0;
        for (int i = 0; i < length; i++) {
            below += (levels[i] - highest) >>> (Integer.SIZE - 1);
        }
        return length - below;
    }

    /** Puts this many values at the start of the block, and returns how many came before one that did not fit. */
    private int convert(@Nullable Object[] target, int count) throws IOException {
        int i = 0;
        try {
            if (indexRuns != null) {
                indexRuns.read(indexes, count);
                for (; i < count; i++) {
                    int index = indexes[i];
                    Object known = index < kept.length ? kept[index] : null;
                    target[i] = known != null ? known : lookUp(index);
                }
            } else {
                byte[] bytes = readRaw(count);
                for (; i < count; i++) {
                    target[i] = conversion.convert(raw[i], bytes);
                }
            }
        } catch (BadValueException e) {
            fault = e;
        }
        return i;
    }

    private Object lookUp(int index) {
        Object found = conversion.convert(dictionary[index], dictionaryBytes);
        if (index < kept.length) {
            kept[index] = found;
        }
        return found;
    }

    /** Moves the converted values to their entries, between those that are null. */
    private @Nullable Object[] spread(@Nullable Object[] dense) {
        @Nullable Object[] placed = new Object[dense.length];
        int count = converted;
        int next = 0;
        for (converted = 0; converted < placed.length; converted++) {
            if (definitions[converted] >= defined) {
                if (next == count) {
                    break;
                }
                placed[converted] = dense[next++];
            }
        }
        return placed;
    }

    private void readPage() throws IOException {
        PageHeader header = pages.next();
        int size = header.getUncompressed_page_size();
        switch (header.getType()) {
            case DICTIONARY_PAGE ->
                readDictionary(header.getDictionary_page_header().getNum_values(), size);
            case DATA_PAGE -> {
                DataPageHeader page = header.getData_page_header();
                int repetitionsEnd =
                        endOfLevels(0, column.getMaxRepetitionLevel(), page.getRepetition_level_encoding());
                int definitionsEnd = endOfLevels(repetitionsEnd, defined, page.getDefinition_level_encoding());
                startLevels(Integer.BYTES, repetitionsEnd, definitionsEnd);
                startValues(page.getEncoding(), page.getNum_values(), definitionsEnd, size);
            }
            case DATA_PAGE_V2 -> {
                DataPageHeaderV2 page = header.getData_page_header_v2();
                int repetitionsEnd = page.getRepetition_levels_byte_length();
                int definitionsEnd = repetitionsEnd + page.getDefinition_levels_byte_length();
                startLevels(0, repetitionsEnd, definitionsEnd);
                startValues(page.getEncoding(), page.getNum_values(), definitionsEnd, size);
            }
            default -> {}
        }
    }

    private void readDictionary(int count, int size) throws IOException {
        if (count < 0 || count > size) {
            throw new IOException("a dictionary is said to have " + count + " values in " + size + " bytes");
        }
        dictionaryBytes = Arrays.copyOf(pages.bytes(), size);
        dictionary = new long[count];
        kept = new Object[valuesAreShared ? Math.min(count, KEPT_VALUES) : 0];
        RawValues.of(column, Encoding.PLAIN, count, dictionaryBytes, 0, size).read(dictionary, count);
    }

    /** In a page of the first version, the levels follow their length, and are left out if none can be above 0. */
    private int endOfLevels(int from, int highest, org.apache.parquet.format.Encoding encoding) {
        if (highest == 0) {
            return from;
        } else if (encoding != org.apache.parquet.format.Encoding.RLE) {
            throw new BadValueException(
                    "its levels have the obsolete encoding " + encoding + "; write the file with a current program");
        }
        return from + Integer.BYTES + RawValues.intAt(pages.bytes(), from);
    }

    private void startLevels(int prefix, int repetitionsEnd, int definitionsEnd) {
        repetitionRuns = levels(prefix, repetitionsEnd, column.getMaxRepetitionLevel());
        definitionRuns = levels(repetitionsEnd + prefix, definitionsEnd, defined);
    }

    private @Nullable Runs levels(int from, int to, int highest) {
        return highest == 0 ? null : new Runs(pages.bytes(), from, to, BytesUtils.getWidthFromMaxInt(highest));
    }

    private void startValues(org.apache.parquet.format.Encoding stored, int count, int from, int to)
            throws IOException {
        Encoding encoding = Encoding.valueOf(stored.name());
        byte[] page = pages.bytes();
        leftInPage = count;
        indexRuns = from < to && encoding.usesDictionary() ? new Runs(page, from + 1, to, page[from]) : null;
        rawValues = from < to && indexRuns == null ? RawValues.of(column, encoding, count, page, from, to) : null;
    }
}
