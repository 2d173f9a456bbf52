package io.dispatchery.format.csv;

import static io.dispatchery.format.record.BadValueException.quote;

import io.dispatchery.client.io.InputFile;
import io.dispatchery.client.text.TextRange;
import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Field;
import io.dispatchery.format.record.RecordType;
import io.dispatchery.format.record.Scalar;
import io.dispatchery.format.text.TextValues;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds a file's separator and header: the first line that, parted by some separator, names the most fields. */
final class LayoutSearch {
    private static final String SEPARATORS = ",;\t|";
    private static final int MOST_LINES = 100;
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

    private @Nullable Candidate best() {
        Matcher told = SEPARATOR_LINE.matcher(text);
        boolean isTold = told.lookingAt();
        String separators =
                options.separator != null ? options.separator.toString() : isTold ? told.group(1) : SEPARATORS;
        if (!options.header) {
            return withoutHeader(isTold ? 1 : 0, separators);
        }
        Candidate best = null;
        for (int line = isTold ? 1 : 0; line < Math.min(MOST_LINES, lineStarts.size()); line++) {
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
        if (!options.header || (isWholeFile && text.isBlank())) {
            type.fields().forEach(field -> names.add(field.name()));
            headerLines = SEPARATOR_LINE.matcher(text).lookingAt() ? 1 : 0;
        } else if (best == null || best.score() == 0) {
            throw noHeader(best);
        } else {
            names.addAll(best.row().cells());
            headerLines = best.line() + best.row().lines();
        }
        int headerCells = names.size();
        while (names.get(names.size() - 1).isEmpty()) {
            names.remove(names.size() - 1);
        }
        List<Integer> fields = fieldsOf(names);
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
                separator == ';' && options.text.decimalMark() == null && !showDecimalPoint(rows, fields));
    }

    private int startOf(int line) {
        Matcher breaks = LINE_BREAK.matcher(text);
        int start = 0;
        for (int i = 0; i < line; i++) {
            start = breaks.find() ? breaks.end() : text.length();
        }
        return start;
    }

    private List<Integer> fieldsOf(List<String> names) {
        int[] columns = type.columnsIn(names);
        // A name that was not decoded must not pass for a column that is missing.
        for (int column : columns) {
            if (column == RecordType.NONE && String.join("", names).contains("\uFFFD")) {
                throw wrongCharset();
            }
        }
        type.checkColumns(columns, names, options.missingAsNull);
        List<Integer> fields = new ArrayList<>(Collections.nCopies(names.size(), RecordType.NONE));
        for (int field = 0; field < columns.length; field++) {
            if (columns[field] != RecordType.NONE) {
                fields.set(columns[field], field);
            }
        }
        return fields;
    }

    /** Semicolons are usual where a point sets thousands apart, so it takes a number like 0.25 to show that it does not. */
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
                + "none of the first " + MOST_LINES + " lines (up to 1 MiB) names the columns " + wanted + " of " + type
                + "; name them with @Column, or set separator(char) or withoutHeader()");
    }
}
