package io.dispatchery.format.csv;

import java.io.Serializable;

/** How a CSV sink writes. Immutable. */
public final class CsvWriteOptions implements Serializable {
    private static final long serialVersionUID = 1;

    final char separator;
    final boolean header;
    final String nullValue;
    final boolean spreadsheets;

    private CsvWriteOptions(char separator, boolean header, String nullValue, boolean spreadsheets) {
        if (nullValue.chars().anyMatch(next -> next <= ' ' || next == '"' || next == '#' || next == separator)) {
            throw new IllegalArgumentException("the value for null must be a word that needs no quotes, such as NULL");
        }
        this.separator = separator;
        this.header = header;
        this.nullValue = nullValue;
        this.spreadsheets = spreadsheets;
    }

    /** Commas, a header and line feeds. Null is an empty cell, and the empty string is {@code ""}. */
    public static CsvWriteOptions defaults() {
        return new CsvWriteOptions(',', true, "", false);
    }

    public CsvWriteOptions separator(char separator) {
        return new CsvWriteOptions(Cells.checkedSeparator(separator), header, nullValue, spreadsheets);
    }

    public CsvWriteOptions withoutHeader() {
        return new CsvWriteOptions(separator, false, nullValue, spreadsheets);
    }

    /** Writes null as this word. Text that equals it is put in quotes. */
    public CsvWriteOptions nullValue(String word) {
        return new CsvWriteOptions(separator, header, word, spreadsheets);
    }

    /**
     * Writes for people who open the files in a spreadsheet: with a byte-order mark and CRLF, and with an apostrophe
     * before text that would be taken for a formula. The apostrophe stays if the files are read back.
     */
    public CsvWriteOptions forSpreadsheets() {
        return new CsvWriteOptions(separator, header, nullValue, true);
    }
}
