package io.dispatchery.core.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.regex.Pattern;

/** A line as it was printed. It becomes text only if someone is to read it, and not on a stack that may be nearly full. */
final class RawLine {
    final AttemptOutput origin;
    private final byte[] start;
    private final long length;

    /** @param length that of the whole line, of which only the start may have been kept */
    RawLine(AttemptOutput origin, byte[] start, long length) {
        this.origin = origin;
        this.start = start;
        this.length = length;
    }

    int keptBytes() {
        return start.length;
    }

    /** Text that a terminal only shows, and does not obey. */
    String text() {
        String text = decode();
        if (Controls.CHARACTER.matcher(text).find()) {
            text = Controls.CHARACTER
                    .matcher(Controls.SEQUENCE.matcher(text).replaceAll(""))
                    .replaceAll("\uFFFD");
        }
        return length > start.length ? text + "... (" + length + " bytes)" : text;
    }

    /** Strings were encoded as UTF-8. Other bytes most likely come from a logger, which uses the default charset. */
    private String decode() {
        CharBuffer text = CharBuffer.allocate(start.length);
        boolean whole = length == start.length;
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(start), text, whole).isError()
                ? new String(start, Charset.defaultCharset())
                : text.flip().toString();
    }

    private static final class Controls {
        static final Pattern CHARACTER = Pattern.compile("[\\p{Cc}&&[^\\t]]");

        /** The escape sequences for colours and the cursor, and those for titles and links. */
        static final Pattern SEQUENCE = Pattern.compile("\\e\\[[0-?]*[ -/]*[@-~]|\\e][^\\a\\e]*(\\a|\\e\\\\)");
    }
}
