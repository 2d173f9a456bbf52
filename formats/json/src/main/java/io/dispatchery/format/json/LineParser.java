package io.dispatchery.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.text.TextRange;
import io.dispatchery.format.record.BadValueException;
import io.dispatchery.format.record.Scalar;
import java.io.IOException;
import java.io.InputStreamReader;
import org.jspecify.annotations.Nullable;

/** The records of one split. One parser reads all its lines, and each object must have a line to itself. */
final class LineParser<T> implements RecordReader<T> {
    private static final String ONE_A_LINE = "; JSON Lines has one whole object on each line, as jq -c writes them";

    private final TextRange range;
    private final Class<T> type;
    private final JsonParser parser;
    private final Binder.OfRecord binder;

    /** The line of the last object that began, counted from 1 at the start of the split. */
    private int line;

    private boolean inObject;

    LineParser(TextRange range, Class<T> type, Binder.OfRecord binder) throws IOException {
        this.range = range;
        this.type = type;
        parser = range.charset().equals(UTF_8)
                ? Json.FACTORY.createParser(range)
                : Json.FACTORY.createParser(
                        new InputStreamReader(range, range.charset().newDecoder()));
        this.binder = binder;
    }

    @Override
    public @Nullable T read() throws IOException {
        try {
            JsonToken token = parser.nextToken();
            if (token == null) {
                return null;
            }
            int last = line;
            line = currentLine();
            if (token != JsonToken.START_OBJECT) {
                throw new BadValueException("the line has " + Binder.describe(token) + ", not an object" + ONE_A_LINE);
            } else if (line == last) {
                throw new BadValueException("the line has a second object" + ONE_A_LINE);
            }
            inObject = true;
            Object record = binder.readPresent(parser, token);
            if (currentLine() != line) {
                throw unfinished();
            }
            inObject = false;
            return type.cast(record);
        } catch (BadValueException e) {
            throw located(e);
        } catch (JsonProcessingException e) {
            throw located(malformed(e));
        }
    }

    @Override
    public String describePosition() throws IOException {
        return range.describeLine(Integer.toUnsignedLong(line));
    }

    private int currentLine() {
        return parser.currentLocation().getLineNr();
    }

    private static BadValueException unfinished() {
        return new BadValueException("the object does not end on its line, or the file is cut short" + ONE_A_LINE);
    }

    private BadValueException malformed(JsonProcessingException failure) {
        if (!inObject) {
            line = currentLine();
        }
        String reason = String.valueOf(failure.getOriginalMessage());
        if (failure instanceof StreamConstraintsException) {
            return new BadValueException("the line is beyond a limit: " + Json.MAX_DEPTH + " levels of nesting, "
                    + Json.MAX_STRING_LENGTH + " characters in a string, " + Scalar.MAX_DIGITS
                    + " digits in a number or "
                    + Json.MAX_KEY_BYTES + " bytes in a key. " + reason.replaceFirst(", from `.*`", ""));
        } else if (inObject && reason.startsWith("Unexpected end-of-input")) {
            return unfinished();
        } else if (reason.startsWith("Invalid UTF-8")) {
            return new BadValueException("the line is not UTF-8, as JSON must be; convert the file, with iconv say");
        }
        JsonLocation location = failure.getLocation();
        // Jackson's advice names features of its own, which are not options here.
        return new BadValueException("the line is not valid JSON"
                + (location == null ? "" : " near column " + location.getColumnNr()) + ": "
                + reason.replaceFirst(
                        "(?s)( \\(not recognized as one| \\((for|start marker)|: was expecting \\(JSON String|: enable `).*",
                        "")
                + (inObject ? "" : ONE_A_LINE));
    }

    /** What goes wrong on a later line than the object's own is only a result of that. */
    private RuntimeException located(BadValueException problem) throws IOException {
        return (inObject && currentLine() != line ? unfinished() : problem)
                .at(range.name() + ", line " + (range.firstLineNumber() + Integer.toUnsignedLong(line) - 1), "field");
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
