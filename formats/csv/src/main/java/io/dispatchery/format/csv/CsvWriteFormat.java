package io.dispatchery.format.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import io.dispatchery.client.io.FormatWriter;
import io.dispatchery.client.io.WriteFormat;
import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Field;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.record.Scalar;
import io.dispatchery.format.text.TextValues;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes rows, with quotes around every value that a reader would otherwise change. */
record CsvWriteFormat<T>(Class<T> type, CsvWriteOptions options) implements WriteFormat<T> {
    private static final char BYTE_ORDER_MARK = '\uFEFF';
    private static final Pattern FORMULA = Pattern.compile("[\t\r]|\\s*+[-=+@－＝＋＠]");

    @Override
    public String extension() {
        return ".csv";
    }

    @Override
    public FormatWriter<T> open(OutputStream stream) throws IOException {
        Writer text = new OutputStreamWriter(stream, UTF_8.newEncoder());
        if (options.spreadsheets) {
            text.write(BYTE_ORDER_MARK);
        }
        return new Rows<>(RecordType.of(type), options, text);
    }

    private static final class Rows<T> implements FormatWriter<T> {
        private final RecordType type;
        private final CsvWriteOptions options;
        private final CsvWriter writer;
        private final String[] cells;
        private final boolean[] quoted;
        private boolean isFirstRow = true;

        Rows(RecordType type, CsvWriteOptions options, Writer text) throws IOException {
            this.type = type;
            this.options = options;
            cells = new String[type.fields().size()];
            quoted = new boolean[cells.length];
            writer = CsvWriter.builder()
                    .fieldSeparator(options.separator)
                    .lineDelimiter(options.spreadsheets ? LineDelimiter.CRLF : LineDelimiter.LF)
                    .quoteStrategy(new QuoteStrategy() {
                        @Override
                        public boolean quoteEmpty(int line, int column) {
                            return quoted[column];
                        }

                        @Override
                        public boolean quoteValue(int line, int column, String value) {
                            return quoted[column];
                        }
                    })
                    .build(text);
            if (options.header) {
                for (int i = 0; i < cells.length; i++) {
                    putText(i, type.fields().get(i).name());
                }
                writeRow();
            }
        }

        @Override
        public void write(T record) throws IOException {
            List<Field> fields = type.fields();
            boolean visible = !options.nullValue.isEmpty() || options.spreadsheets;
            try {
                for (int i = 0; i < cells.length; i++) {
                    visible |= put(i, fields.get(i), record);
                }
                if (!visible) {
                    throw new BadValueException("all its fields are null, so it would be an empty row, which readers"
                            + " skip; write null as a word with nullValue(String)");
                }
            } catch (BadValueException e) {
                throw e.at("cannot write a " + type + " as CSV", "field");
            }
            quoted[0] |= options.header && isColumnName(cells[0]);
            writeRow();
        }

        /** Without quotes, a row of such text would be taken for a repeated header. */
        private boolean isColumnName(String text) {
            for (Field field : type.fields()) {
                if (field.name().equalsIgnoreCase(text)) {
                    return !text.equals(options.nullValue);
                }
            }
            return false;
        }

        /** Readers find the separator from the first row, and look below a header of one name for a wider one. */
        private boolean couldMislead(String text) {
            if (!isFirstRow && cells.length > 1) {
                return false;
            }
            for (int i = 0; i < LayoutSearch.SEPARATORS.length(); i++) {
                if (text.indexOf(LayoutSearch.SEPARATORS.charAt(i)) >= 0) {
                    return true;
                }
            }
            return text.regionMatches(true, 0, "sep=", 0, "sep=".length());
        }

        /** Returns whether the field has a value. */
        private boolean put(int column, Field field, T record) {
            try {
                @Nullable Object value = field.get(record);
                Scalar scalar = (Scalar) field.type();
                if (value == null) {
                    cells[column] = options.nullValue;
                    quoted[column] = false;
                } else if (scalar.kind().isNumber()) {
                    String number = scalar.format(value);
                    cells[column] = options.separator == ',' ? number : TextValues.withClearPoint(scalar, number);
                    quoted[column] = false;
                } else {
                    putText(column, scalar.formatAsUnicode(value));
                }
                if (value != null
                        && !(value instanceof String)
                        && cells[column].equals(options.nullValue)
                        && !cells[column].isEmpty()) {
                    throw new BadValueException(
                            "its value is the word for null; choose another with nullValue(String)");
                }
                return value != null;
            } catch (BadValueException e) {
                throw e.in(field.name());
            }
        }

        private void putText(int column, String text) {
            if (text.length() > Cells.MAX_LENGTH) {
                throw new BadValueException("the text has more than " + Cells.MAX_LENGTH
                        + " characters, which is the limit of a cell; use Parquet");
            }
            cells[column] = options.spreadsheets && FORMULA.matcher(text).lookingAt() ? "'" + text : text;
            quoted[column] = text.isEmpty()
                    || (options.spreadsheets && (text.contains(";") || text.contains("\t")))
                    || Cells.isSpace(text.charAt(0))
                    || Cells.isSpace(text.charAt(text.length() - 1))
                    || text.contains(",")
                    || couldMislead(text)
                    || text.equals(options.nullValue)
                    || text.charAt(0) == BYTE_ORDER_MARK
                    || (text.length() <= "grand totals:".length()
                            && RowBinder.TOTAL.matcher(text).matches());
        }

        private void writeRow() throws IOException {
            try {
                writer.writeRecord(cells);
                isFirstRow = false;
            } catch (UncheckedIOException e) {
                throw e.getCause();
            }
        }

        @Override
        public void finish() throws IOException {
            writer.close();
        }
    }
}
