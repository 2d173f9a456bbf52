package io.dispatchery.client.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.client.io.FilePositions;
import io.dispatchery.client.io.FileSplit;
import io.dispatchery.client.io.InputFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of the lines that start in a split, with their endings and without a byte-order mark. Lines end in LF, CRLF or
 * CR. A format of lines that works on bytes reads this, and one that wants strings reads a {@link LineReader}.
 */
public final class TextRange extends InputStream {
    private static final int LONGEST_MARK = 4;
    private static final int BUFFER = 8 << 10;

    /** The mark of UTF-16LE is the start of that of UTF-32LE, so it comes later. */
    private static final List<Mark> MARKS = List.of(
            new Mark("UTF-8", "\u00EF\u00BB\u00BF"),
            new Mark("UTF-32LE", "\u00FF\u00FE\0\0"),
            new Mark("UTF-32BE", "\0\0\u00FE\u00FF"),
            new Mark("UTF-16LE", "\u00FF\u00FE"),
            new Mark("UTF-16BE", "\u00FE\u00FF"));

    private static final String PARQUET = "PAR1\u0015";

    private final String name;
    private final @Nullable InputFile file;
    private final Charset charset;

    /** The range ends with the line that holds this byte. */
    private final long lastByte;

    private final InputStream stream;
    private byte[] buffer = {};
    private int position;
    private int limit;
    private long offset;
    private long start;
    private boolean afterReturn;
    private boolean ended;

    /** @param bytes each byte as a character */
    private record Mark(String charset, String bytes) {}

    private TextRange(
            String name, @Nullable InputFile file, Charset charset, InputStream stream, long offset, long end) {
        this.name = name;
        this.file = file;
        this.charset = charset;
        this.stream = stream;
        this.offset = offset;
        this.start = offset;
        this.lastByte = end - 1;
    }

    /** Opens a split. A file with a byte-order mark is in the charset of that mark, and any other in this one. */
    public static TextRange open(FileSplit split, Charset unmarked) throws IOException {
        InputFile file = split.file();
        TextRange first = fromStart(file.name(), file.open(0), unmarked, split.end());
        if (!split.isWholeFile() && !hasPlainLineEnds(first.charset)) {
            throw new IllegalArgumentException("text in " + first.charset + " cannot be read in splits; ask canSplit");
        } else if (split.start() == 0) {
            return first;
        }
        first.close();
        long from = split.start() - 1;
        TextRange range = new TextRange(file.name(), file, first.charset, file.open(from), from, split.end());
        range.skipLine();
        return range;
    }

    /** All of a stream that is no {@link InputFile}. Closing the range closes the stream. */
    public static TextRange of(String name, InputStream stream, Charset unmarked) throws IOException {
        return fromStart(name, stream, unmarked, FileSplit.END_OF_FILE);
    }

    /** Whether the file is in a charset in which a line's start can be found from anywhere. */
    public static boolean canSplit(InputFile file, Charset unmarked) throws IOException {
        try (TextRange range = of(file.name(), file.open(0), unmarked)) {
            return hasPlainLineEnds(range.charset);
        }
    }

    private static TextRange fromStart(String name, InputStream stream, Charset unmarked, long end) throws IOException {
        byte[] head = stream.readNBytes(LONGEST_MARK + 1);
        String text = new String(head, ISO_8859_1);
        if (text.equals(PARQUET)) {
            throw new PermanentFailureException(name + " is a Parquet file, not text; read it with Parquet.source");
        }
        Charset charset = unmarked;
        int markLength = 0;
        for (Mark mark : MARKS) {
            if (markLength == 0 && text.startsWith(mark.bytes)) {
                charset = Charset.forName(mark.charset);
                markLength = mark.bytes.length();
            }
        }
        TextRange range = new TextRange(name, null, charset, stream, markLength, end);
        range.buffer = head;
        range.position = markLength;
        range.limit = head.length;
        return range;
    }

    /** Whether the bytes of CR and LF mean those characters and nothing else. */
    private static boolean hasPlainLineEnds(Charset charset) {
        return charset.equals(UTF_8)
                || (charset.canEncode()
                        && charset.newEncoder().maxBytesPerChar() == 1
                        && Arrays.equals("\r\n".getBytes(charset), new byte[] {'\r', '\n'}));
    }

    /** The name of the file. */
    public String name() {
        return name;
    }

    public Charset charset() {
        return charset;
    }

    /** The offset in the file's content of the range's first byte. */
    public long start() {
        return start;
    }

    /** The number in the file, from 1, of the range's first line. It may read all that comes before, so it is for errors. */
    public long firstLineNumber() throws IOException {
        return file == null ? 1 : file.lineAt(start);
    }

    /** The {@linkplain FilePositions#line position} of the range's line with this number, from 1. */
    public String describeLine(long number) throws IOException {
        return file == null ? FilePositions.of("line", number, name) : FilePositions.line(file, start, number);
    }

    /** Passes the line that belongs to an earlier split. */
    private void skipLine() throws IOException {
        while (!ended && offset <= lastByte && fill()) {
            advance(restOfLine(limit - position));
        }
        start = offset;
        ended = !ended || offset > lastByte;
        afterReturn = false;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int at, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        int sure = (int) Math.min(length, Math.max(0, lastByte - offset));
        if (!ended && sure > 0 && position == limit) {
            int count = stream.read(target, at, sure);
            offset += Math.max(count, 0);
            return count;
        } else if (ended || !fill()) {
            return -1;
        }
        int count = sure > 0 ? Math.min(sure, limit - position) : restOfLine(Math.min(length, limit - position));
        System.arraycopy(buffer, position, target, at, count);
        advance(count);
        return count == 0 ? -1 : count;
    }

    /** How many of the next bytes in the buffer, up to this many, belong to the current line. Notes if they end it. */
    private int restOfLine(int most) {
        for (int i = 0; i < most; i++) {
            byte next = buffer[position + i];
            if (next == '\n' || afterReturn) {
                ended = true;
                return next == '\n' ? i + 1 : i;
            }
            afterReturn = next == '\r';
        }
        return most;
    }

    private void advance(int count) {
        position += count;
        offset += count;
    }

    private boolean fill() throws IOException {
        while (position == limit) {
            buffer = buffer.length < BUFFER ? new byte[BUFFER] : buffer;
            int count = stream.read(buffer);
            if (count < 0) {
                return false;
            }
            position = 0;
            limit = count;
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}
