package io.dispatchery.format.csv;

import static io.dispatchery.format.record.BadValueException.quote;

import io.dispatchery.client.io.InputFile;
import io.dispatchery.client.text.TextRange;
import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Field;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.record.Scalar;
import io.dispatchery.format.text.DirectoryColumns;
import io.dispatchery.format.text.TextValues;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds a file's separator and header: the first line that, parted by some separator, names the most fields. */
final class LayoutSearch {
    static final String SEPARATORS = ",;\t|";
    static final int MOST_LINES = 100;
    private static final int USUAL_BYTES = 16 << 10;
    private static final int MOST_BYTES = 1 << 20;
    private static final Pattern LINE_BREAK = Pattern.compile("\r\n?|\n");
    private static final Pattern SEPARATOR_LINE = Pattern.compile("(?i)\"?sep=([\t -!#-~])\"?[,;\t ]*(\r|\n|$)");

    private final String name;
    private final RecordType type;
    private final ReadOptions options;
    private final Charset charset;
    private final long textStart;
    private final boolean isWholeFile;

    /** The top of the file, in whole lines. */
    private final String text;

    /** Where each of the first lines starts in the text. */
    private final List<Integer> lineStarts = new ArrayList<>(List.of(0));

    /** A row that may be the header, or the first row of a file that has none. Its line counts from 0. */
    private record Candidate(int line, char separator, Cells.Row row, long score) {}

    private LayoutSearch(InputFile file, RecordType type, ReadOptions options, int bytes) throws IOException {
        this.name = file.name();
        this.type = type;
        this.options = options;
        try (TextRange range = TextRange.of(file.name(), file.open(0), options.charset())) {
            charset = range.charset();
            textStart = range.start();
            String top = new String(range.readNBytes(bytes), charset);
            isWholeFile = range.read() < 0;
            // A carriage return at the very end may be half of a line break.
            int lastBreak = Math.max(top.lastIndexOf('\n'), top.lastIndexOf('\r', top.length() - 2));
            text = isWholeFile ? top : top.substring(0, lastBreak + 1);
        }
        for (Matcher breaks = LINE_BREAK.matcher(text); breaks.find() && lineStarts.size() <= MOST_LINES; ) {
            lineStarts.add(breaks.end());
        }
    }

    static Layout find(InputFile file, RecordType type, ReadOptions options) throws IOException {
        LayoutSearch search = new LayoutSearch(file, type, options, USUAL_BYTES);
        Candidate best = search.best();
        if (!search.isWholeFile && search.lineStarts.size() <= MOST_LINES && !search.isPerfect(best)) {
            search = new LayoutSearch(file, type, options, MOST_BYTES);
            best = search.best();
        }
        try {
            return search.layout(best);
        } catch (BadValueException e) {
            throw e.at(file.name() + (best == null ? "" : ", line " + (best.line() + 1)), "column");
        }
    }

    private boolean isPerfect(@Nullable Candidate candidate) {
        return candidate != null && candidate.score() == type.fields().size();
    }

    /** Where there is no header, a first line in quotes is data. */
    private boolean startsWithSeparatorLine(Matcher line) {
        return line.lookingAt() && (options.header || !text.startsWith("\""));
    }

    private @Nullable Candidate best() {
        Matcher told = SEPARATOR_LINE.matcher(text);
        boolean isTold = startsWithSeparatorLine(told);
        String separators =
                options.separator != null ? options.separator.toString() : isTold ? told.group(1) : SEPARATORS;
        if (!options.header) {
            return withoutHeader(isTold ? 1 : 0, separators);
        }
        Candidate best = null;
        int first = options.headerLine != null ? options.headerLine - 1 : isTold ? 1 : 0;
        int end = options.headerLine != null ? options.headerLine : MOST_LINES;
        for (int line = first; line < Math.min(end, lineStarts.size()); line++) {
            String rest = text.substring(lineStarts.get(line));
            for (int i = 0; i < separators.length(); i++) {
                char separator = separators.charAt(i);
                Optional<Cells.Row> row = Cells.firstRow(rest, separator);
                if (row.isPresent() && !row.get().isEmpty()) {
                    Candidate next = new Candidate(line, separator, row.get(), score(row.get()));
                    if (isPerfect(next)) {
                        return next;
                    } else if (best == null || isBetter(next, best)) {
                        best = next;
                    }
                }
            }
        }
        return best;
    }

    /** With no names to go by, the separator is the one that gives the most rows a cell for each field. */
    private @Nullable Candidate withoutHeader(int line, String separators) {
        String rest = text.substring(startOf(line));
        int fields = type.fields().size();
        List<Candidate> best = new ArrayList<>();
        long most = 1;
        for (int i = 0; i < (fields == 1 ? 1 : separators.length()); i++) {
            List<Cells.Row> fitting = Cells.rows(rest, separators.charAt(i), MOST_LINES).stream()
                    .filter(row -> !row.isEmpty() && row.cells().size() == fields)
                    .toList();
            if (fitting.size() > most) {
                most = fitting.size();
                best.clear();
            }
            if (fitting.size() == most) {
                best.add(new Candidate(line, separators.charAt(i), fitting.get(0), fields));
            }
        }
        // The wrong separator cuts through quoted cells, and leaves their quotes as text.
        if (best.stream().anyMatch(candidate -> !hasQuote(candidate))) {
            best.removeIf(LayoutSearch::hasQuote);
        }
        if (best.size() > 1) {
            throw new BadValueException("its rows could be parted by "
                            + quote("" + best.get(0).separator()) + " or by "
                            + quote("" + best.get(1).separator()) + "; say which with separator(char)")
                    .at(name, "column");
        }
        if (best.isEmpty()) {
            return separators.length() == 1
                    ? new Candidate(line, separators.charAt(0), new Cells.Row(List.of(), 1), 0)
                    : null;
        }
        return best.get(0);
    }

    private static boolean hasQuote(Candidate candidate) {
        return candidate.row().cells().stream().anyMatch(cell -> cell.contains("\""));
    }

    /** Refuses a header that may be a row of the table above it. */
    private void checkLinesAbove(Candidate header) {
        Cells.Row names = header.row();
        for (int line = SEPARATOR_LINE.matcher(text).lookingAt() ? 1 : 0; line < header.line(); line++) {
            Cells.Row above = Cells.firstRow(text.substring(lineStarts.get(line)), header.separator())
                    .orElse(null);
            if (above != null
                    && above.width() >= names.width()
                    && (above.width() <= names.cells().size() || names.cells().size() == 1)
                    && above.cells().stream().filter(cell -> !cell.isEmpty()).count()
                            >= Math.min(2, names.cells().size())) {
                throw new BadValueException(
                        "it names columns of " + type + ", but may be data, since line " + (line + 1)
                                + " looks like the header of the same table: "
                                + quote(String.join("" + header.separator(), above.cells()))
                                + ". Say which is the header with headerLine(" + (line + 1) + ") or headerLine("
                                + (header.line() + 1) + ")");
            }
        }
    }

    /** Refuses a header of one name that may be the title of a wider table below it. */
    private void checkLinesBelow(Candidate header) {
        String separators = options.separator != null ? options.separator.toString() : SEPARATORS;
        String rest = text.substring(startOf(header.line() + header.row().lines()));
        for (int i = 0; header.row().width() == 1 && i < separators.length(); i++) {
            for (Cells.Row below : Cells.rows(rest, separators.charAt(i), MOST_LINES)) {
                if (below.width() > 1 && score(below) >= header.score()) {
                    throw new BadValueException("it names a column of " + type + ", but may be a title, since "
                            + quote(String.join("" + separators.charAt(i), below.cells()))
                            + " below it looks like a header too. Say which is the header with headerLine(int)");
                }
            }
        }
    }

    private static boolean isBetter(Candidate next, Candidate best) {
        return next.score() > best.score()
                || (next.score() == best.score()
                        && next.line() == best.line()
                        && next.row().cells().size() > best.row().cells().size());
    }

    private long score(Cells.Row row) {
        return row.cells().stream()
                .map(type::fieldNamed)
                .filter(field -> field != RecordType.NONE)
                .distinct()
                .count();
    }

    private Layout layout(@Nullable Candidate best) {
        char separator = best != null ? best.separator() : ',';
        List<String> names = new ArrayList<>();
        int headerLines;
        boolean headerIsQuoted = false;
        if (!options.header || (isWholeFile && text.isBlank())) {
            type.fields().forEach(field -> names.add(field.name()));
            headerLines = startsWithSeparatorLine(SEPARATOR_LINE.matcher(text)) ? 1 : 0;
        } else if (best == null || best.score() == 0) {
            throw noHeader(best);
        } else {
            if (options.headerLine == null) {
                checkLinesAbove(best);
                checkLinesBelow(best);
            }
            names.addAll(best.row().cells());
            headerLines = best.line() + best.row().lines();
            headerIsQuoted =
                    text.substring(startOf(best.line()), startOf(headerLines)).contains("\"");
        }
        int headerCells = names.size();
        while (names.get(names.size() - 1).isEmpty()) {
            names.remove(names.size() - 1);
        }
        int[] columns = columnsIn(names);
        @Nullable
        Object[] defaults = new DirectoryColumns(name, type, options.text.zone())
                .valuesBeside(columns, names, options.missingAsNull);
        List<Integer> fields = fieldsOf(columns, names);
        int rowsStart = startOf(headerLines);
        List<Cells.Row> rows = Cells.rows(text.substring(rowsStart), separator, MOST_LINES);
        int widest = Math.max(
                headerCells,
                rows.stream()
                        .filter(row -> !row.isEmpty())
                        .mapToInt(row -> row.cells().size())
                        .min()
                        .orElse(0));
        return new Layout(
                charset,
                textStart,
                textStart + text.substring(0, rowsStart).getBytes(charset).length,
                headerLines,
                separator,
                names,
                fields,
                headerCells,
                widest,
                separator != ',' && options.text.decimalMark() == null && !showDecimalPoint(rows, fields),
                headerIsQuoted,
                Arrays.asList(defaults));
    }

    private int startOf(int line) {
        Matcher breaks = LINE_BREAK.matcher(text);
        int start = 0;
        for (int i = 0; i < line; i++) {
            start = breaks.find() ? breaks.end() : text.length();
        }
        return start;
    }

    private int[] columnsIn(List<String> names) {
        int[] columns = type.columnsIn(names);
        // A name that was not decoded must not pass for a column that is missing.
        for (int column : columns) {
            if (column == RecordType.NONE && String.join("", names).contains("\uFFFD")) {
                throw wrongCharset();
            }
        }
        return columns;
    }

    private static List<Integer> fieldsOf(int[] columns, List<String> names) {
        List<Integer> fields = new ArrayList<>(Collections.nCopies(names.size(), RecordType.NONE));
        for (int field = 0; field < columns.length; field++) {
            if (columns[field] != RecordType.NONE) {
                fields.set(columns[field], field);
            }
        }
        return fields;
    }

    /** Without commas between cells, a point may set thousands apart, unless a number like 0.25 shows otherwise. */
    private boolean showDecimalPoint(List<Cells.Row> rows, List<Integer> fields) {
        for (Cells.Row row : rows) {
            for (int column = 0; column < Math.min(fields.size(), row.cells().size()); column++) {
                int field = fields.get(column);
                if (field != RecordType.NONE
                        && ((Scalar) type.fields().get(field).type()).kind().isNumber()
                        && TextValues.showsDecimalPoint(row.cells().get(column))) {
                    return true;
                }
            }
        }
        return false;
    }

    private BadValueException wrongCharset() {
        return new BadValueException("it is not " + charset + " text; name its encoding with charset(Charset)");
    }

    private BadValueException noHeader(@Nullable Candidate first) {
        String line = first == null
                ? ""
                : text.substring(lineStarts.get(first.line()))
                        .lines()
                        .findFirst()
                        .orElse("");
        if (line.contains("\uFFFD") || line.contains("\0")) {
            return wrongCharset();
        }
        List<String> wanted = type.fields().stream().map(Field::name).toList();
        return new BadValueException((first == null ? "" : quote(line) + " is not a header, and ")
                + (options.headerLine != null
                        ? "line " + options.headerLine + " names none of the columns "
                        : "none of the first " + MOST_LINES + " lines (up to 1 MiB) names the columns ")
                + wanted + " of " + type
                + "; name them with @Column, or set separator(char) or withoutHeader()");
    }
}
