package io.dispatchery.format.csv;

import static io.dispatchery.format.record.BadValueException.quote;

import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Field;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.record.Scalar;
import io.dispatchery.format.text.TextValues;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes a record of a row. A cell's fault is kept until the row ends, since the row's shape may explain it. */
final class RowBinder extends Cells {
    /** The labels of a spreadsheet's row of sums. */
    static final Pattern TOTAL = Pattern.compile("(?i)(grand )?totals?:?");

    private static final Pattern USUAL_NULL = Pattern.compile("(?i)#?n/?a|null|none|nil|\\\\N|-+|\\?");

    private final RecordType type;
    private final Layout layout;
    private final ReadOptions options;
    private final TextValues parser;
    private final int[] fieldOfColumn;
    private final Scalar[] scalars;
    private final char[][] nullValues;
    private final boolean mayHaveTotal;
    private final RepeatedHeader header;
    private final @Nullable Object[] defaults;
    private final boolean hasDefaults;

    private @Nullable Object[] values;
    private int filled;
    private boolean empty;
    private boolean total;
    private boolean overflows;
    private @Nullable BadValueException fault;

    RowBinder(RecordType type, Layout layout, ReadOptions options) {
        this.type = type;
        this.layout = layout;
        this.options = options;
        parser = new TextValues(options.text, layout.pointInDoubt());
        fieldOfColumn = layout.fields().stream().mapToInt(field -> field).toArray();
        scalars = type.fields().stream().map(Field::type).toArray(Scalar[]::new);
        nullValues = options.nullValues.stream().map(String::toCharArray).toArray(char[][]::new);
        mayHaveTotal = !Boolean.FALSE.equals(options.lastRowIsTotal)
                && Arrays.stream(scalars).anyMatch(scalar -> scalar.kind().isNumber());
        header = new RepeatedHeader(layout, options);
        defaults = layout.defaults().toArray();
        hasDefaults = Arrays.stream(defaults).anyMatch(Objects::nonNull);
        values = defaults;
    }

    @Override
    void begin() {
        values = hasDefaults ? defaults.clone() : new Object[scalars.length];
        header.begin();
        filled = 0;
        empty = true;
        total = false;
        overflows = false;
        fault = null;
    }

    @Override
    void cell(int column, char[] text, int start, int end, boolean quoted) {
        int from = start;
        int to = end;
        while (from < to && isSpace(text[from])) {
            from++;
        }
        while (from < to && isSpace(text[to - 1])) {
            to--;
        }
        header.cell(column, text, from, to, quoted);
        int field = column < fieldOfColumn.length ? fieldOfColumn[column] : RecordType.NONE;
        if (empty && (from < to || quoted)) {
            empty = false;
            total = mayHaveTotal && !quoted && isTotal(text, from, to);
        }
        if (field == RecordType.NONE) {
            overflows |= from < to && column >= fieldOfColumn.length && !isInHeader(column);
            return;
        }
        Scalar scalar = scalars[field];
        Scalar.Kind kind = scalar.kind();
        boolean isText = kind == Scalar.Kind.STRING || kind == Scalar.Kind.CHAR || kind == Scalar.Kind.BYTES;
        if (isText && (quoted || (options.keepSpaces && start < end))) {
            if (quoted || !isNullValue(text, start, end)) {
                parse(column, field, text, start, end);
            }
        } else if (from < to && !isNullValue(text, from, to)) {
            parse(column, field, text, from, to);
        }
    }

    /** Whether the header has a cell above this column, though an empty one. */
    private boolean isInHeader(int column) {
        return column < layout.headerCells();
    }

    private void parse(int column, int field, char[] text, int from, int to) {
        try {
            values[field] = parser.parse(scalars[field], text, from, to);
            filled++;
        } catch (BadValueException e) {
            String cell = new String(text, from, to - from);
            BadValueException problem = USUAL_NULL.matcher(cell).matches()
                    ? new BadValueException(quote(cell) + " does not fit " + scalars[field]
                            + "; if it means that there is no value, set nullValues(" + quote(cell) + ")")
                    : e;
            fault = fault != null ? fault : problem.in(layout.names().get(column));
        }
    }

    private boolean isNullValue(char[] text, int from, int to) {
        for (char[] value : nullValues) {
            if (Arrays.equals(value, 0, value.length, text, from, to)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isTotal(char[] text, int from, int to) {
        int last = to - from >= "total".length() ? text[to - 1] | ' ' : 0;
        return (last == 'l' || last == 's' || last == ':')
                && ((text[from] | ' ') == 't' || (text[from] | ' ') == 'g')
                && TOTAL.matcher(new String(text, from, to - from)).matches();
    }

    /** Whether the row has nothing but separators and spaces, or is a header that the user wants skipped. */
    boolean isSkipped() {
        return empty || (options.skipRepeatedHeaders != null && header.isFound() && header.isInOrder());
    }

    /** Whether the row starts with the label of a row of sums. */
    boolean isTotal() {
        return total;
    }

    /** The name of the column that the parser is in, if it has one. */
    @Nullable
    String currentColumn() {
        return getFieldCount() < layout.names().size() ? layout.names().get(getFieldCount()) : null;
    }

    Object record() {
        int cells = getFieldCount();
        List<String> names = layout.names();
        if (header.isFound()) {
            throw new BadValueException("the row repeats the header"
                    + (header.isInOrder()
                            ? ", as where files were joined; skip it with skipRepeatedHeaders(true)"
                            : " in another order, as where different files were joined; keep those apart")
                    + ", or read it as data with skipRepeatedHeaders(false)");
        } else if (overflows || cells > layout.widest()) {
            throw new BadValueException(widths() + "; put a value that holds " + quote("" + layout.separator())
                    + " in quotes, or name the separator with separator(char)");
        } else if (cells < names.size() && !options.missingAsNull) {
            throw new BadValueException(widths() + "; the file may be cut short or have a note below its rows."
                            + " Mend it, or read the missing cells as null with missingAsNull()")
                    .in(names.get(cells));
        } else if (fault != null) {
            throw fault;
        }
        for (int column = 0; filled < values.length && column < fieldOfColumn.length; column++) {
            int field = fieldOfColumn[column];
            if (field != RecordType.NONE && values[field] == null) {
                try {
                    type.fields().get(field).checkNullable();
                } catch (BadValueException e) {
                    throw e.in(names.get(column));
                }
            }
        }
        return type.create(values);
    }

    private String widths() {
        int cells = getFieldCount();
        return "the row has " + cells + (cells == 1 ? " cell" : " cells") + " where "
                + (options.header ? "the header" : type) + " has "
                + layout.names().size();
    }
}
