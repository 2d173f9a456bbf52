package io.dispatchery.console.log;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.GzipInput;
import io.dispatchery.api.event.Event;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;

/** Reads an event log, plain or compressed, in constant memory. */
public final class EventLog {
    private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};
    private static final int BUFFER_BYTES = 64 << 10;
    private static final StreamReadConstraints LIMITS = StreamReadConstraints.builder()
            .maxNestingDepth(32)
            .maxStringLength(4 * Format.MAX_TEXT_CHARS)
            .build();

    private EventLog() {}

    /**
     * Hands over each event in order, with a launch and an end for each attempt. A log that was cut off is read up to its last whole line; it then has no {@code
     * ApplicationEnded}. An event of an unknown kind comes as an {@code EventsLost}.
     *
     * @throws DispatcheryException if the file is not a log, has a later format, or is damaged before its last line
     */
    public static void read(Path file, Consumer<Event> consumer) {
        readRanges(file, event -> event.expand(consumer));
    }

    /** As {@link #read}, but a range of attempts comes as one event, which is much faster for tiny tasks. */
    public static void readRanges(Path file, Consumer<Event> consumer) {
        try (InputStream in = open(file);
                JsonParser json = JsonFactory.builder()
                        .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
                        .streamReadConstraints(LIMITS)
                        .build()
                        .createParser(in)) {
            checkHeader(file, json);
            readEvents(file, json, in, consumer);
        } catch (NoSuchFileException e) {
            throw new DispatcheryException(
                    "there is no event log at " + file + "; the setting event-log.file writes one", e);
        } catch (EOFException e) {
            throw notALog(file, "the file ends inside it");
        } catch (IOException e) {
            throw new DispatcheryException("cannot read the event log " + file + ": " + e.getMessage(), e);
        }
    }

    private static InputStream open(Path file) throws IOException {
        PushbackInputStream in = new PushbackInputStream(Files.newInputStream(file), GZIP_MAGIC.length);
        try {
            byte[] start = in.readNBytes(GZIP_MAGIC.length);
            in.unread(start);
            return Arrays.equals(start, GZIP_MAGIC) ? new GzipInput(in) : in;
        } catch (IOException e) {
            in.close();
            throw e;
        }
    }

    private static void checkHeader(Path file, JsonParser json) throws IOException {
        long version;
        try {
            json.nextToken();
            Fields header = Fields.read(json);
            if (!header.text("event").equals(Format.HEADER)) {
                throw notALog(file, "it is another event");
            }
            version = header.number("version");
        } catch (JsonProcessingException e) {
            throw notALog(file, e.getOriginalMessage());
        } catch (IllegalArgumentException e) {
            throw notALog(file, String.valueOf(e.getMessage()));
        }
        if (version < 1 || version > Format.VERSION) {
            throw new DispatcheryException("the event log " + file + " has format version " + version
                    + ", and this release reads versions 1 to " + Format.VERSION
                    + "; open it with the release that wrote it");
        }
    }

    private static void readEvents(Path file, JsonParser json, InputStream in, Consumer<Event> consumer)
            throws IOException {
        while (true) {
            int line = 0;
            Event event;
            try {
                if (json.nextToken() == null) {
                    return;
                }
                line = json.currentTokenLocation().getLineNr();
                event = EventDecoder.decode(Fields.read(json));
            } catch (EOFException cutOff) {
                return;
            } catch (JsonProcessingException e) {
                line = line > 0 ? line : json.currentLocation().getLineNr();
                if (hasLineEnd(json, in)) {
                    throw damaged(file, line, e.getOriginalMessage());
                }
                return;
            } catch (IllegalArgumentException e) {
                throw damaged(file, line, String.valueOf(e.getMessage()));
            }
            consumer.accept(event);
        }
    }

    /** Whether the line that the parser failed in was written to its end. */
    private static boolean hasLineEnd(JsonParser json, InputStream in) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        StringWriter chars = new StringWriter();
        json.releaseBuffered(bytes);
        json.releaseBuffered(chars);
        String rest = bytes.toString(StandardCharsets.ISO_8859_1) + chars;
        byte[] buffer = new byte[BUFFER_BYTES];
        try {
            while (rest.indexOf('\n') < 0) {
                int count = in.read(buffer);
                if (count < 0) {
                    return false;
                }
                rest = new String(buffer, 0, count, StandardCharsets.ISO_8859_1);
            }
            return true;
        } catch (EOFException cutOff) {
            return false;
        }
    }

    private static DispatcheryException notALog(Path file, String cause) {
        return new DispatcheryException(file + " is not an event log: its first line is not a " + Format.HEADER
                + " event (" + printable(cause) + "); give a file that was written as an event log");
    }

    /** The parser quotes the file, and the message goes to a terminal. */
    private static String printable(String text) {
        return text.replaceAll("\\p{Cc}", "?");
    }

    private static DispatcheryException damaged(Path file, int line, String cause) {
        return new DispatcheryException("line " + line + " of the event log " + file + " is damaged: "
                + printable(cause) + "; mend or delete that line");
    }
}
