package io.dispatchery.client.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.storage.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads lines that end in LF, CRLF or CR. Unlike the JDK's readers, it limits a line and says where a bad byte is. */
public final class LineReader implements RecordReader<String> {
    /** The longest line, counted in UTF-8. */
    public static final int MAX_LINE_BYTES = 64 << 20;

    private static final int BUFFER = 16 << 10;

    private final TextRange range;
    private final CharsetDecoder decoder;
    private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER).limit(0);
    private final char[] chars = new char[BUFFER];

    /** The start of a line that is not all in the buffer. */
    private final List<String> pieces = new ArrayList<>();

    private long piecesBytes;
    private long offset;
    private long lines;
    private int position;
    private int limit;
    private boolean afterReturn;
    private boolean noMoreBytes;

    public LineReader(TextRange range) {
        this.range = range;
        this.decoder = range.charset().newDecoder();
        this.offset = range.start();
    }

    /** Reads the lines of one small file here and now, by the same rules as a task would. */
    public static List<String> readAll(Path file, Charset charset) {
        List<String> lines = new ArrayList<>();
        try (InputStream stream = Files.newInputStream(file)) {
            LineReader reader = new LineReader(TextRange.of(file.toString(), stream, charset));
            for (String line = reader.read(); line != null; line = reader.read()) {
                lines.add(line);
            }
        } catch (IOException e) {
            throw FileErrors.cannotRead(file, e);
        }
        return lines;
    }

    /** The number in the file of the line that was read last. It may read all that comes before, so it is for errors. */
    public long lineNumber() throws IOException {
        return range.firstLineNumber() + lines - 1;
    }

    @Override
    public String describePosition() throws IOException {
        return range.describeLine(lines);
    }

    /** The next line without its ending, or null after the last. */
    @Override
    public @Nullable String read() throws IOException {
        while (position < limit || decodeMore()) {
            if (afterReturn && chars[position] == '\n') {
                position++;
            }
            int from = position;
            int to = lineEnd(chars, from, limit);
            String text = new String(chars, from, to - from);
            afterReturn = to < limit && chars[to] == '\r';
            position = Math.min(to + 1, limit);
            if (to == limit) {
                keep(text);
            } else if (pieces.isEmpty()) {
                lines++;
                return text;
            } else {
                keep(text);
                break;
            }
        }
        return pieces.isEmpty() ? null : joinPieces();
    }

    private static int lineEnd(char[] chars, int from, int limit) {
        for (int i = from; i < limit; i++) {
            char next = chars[i];
            if (next <= '\r' && (next == '\n' || next == '\r')) {
                return i;
            }
        }
        return limit;
    }

    private void keep(String piece) throws IOException {
        if (!piece.isEmpty()) {
            pieces.add(piece);
            piecesBytes += piece.getBytes(UTF_8).length;
        }
        if (piecesBytes > MAX_LINE_BYTES) {
            pieces.clear();
            throw new PermanentFailureException(range.name() + " has a line of more than 64 MiB " + where()
                    + "; check that it is text, and break up the line");
        }
    }

    private String joinPieces() {
        String line = String.join("", pieces);
        pieces.clear();
        piecesBytes = 0;
        lines++;
        return line;
    }

    /** Refills the characters. Those before a bad byte are delivered first, so that its line number is known. */
    private boolean decodeMore() throws IOException {
        CharBuffer target = CharBuffer.wrap(chars);
        while (true) {
            CoderResult result = decoder.decode(bytes, target, noMoreBytes);
            position = 0;
            limit = target.position();
            if (limit > 0) {
                return true;
            } else if (result.isError()) {
                throw new BadByteException(range.name() + " is not valid " + decoder.charset() + " text " + where());
            } else if (noMoreBytes) {
                return false;
            }
            readMore();
        }
    }

    private void readMore() throws IOException {
        bytes.compact();
        int count = range.read(bytes.array(), bytes.position(), bytes.remaining());
        noMoreBytes = count < 0;
        if (count > 0) {
            offset += count;
            bytes.position(bytes.position() + count);
        }
        bytes.flip();
    }

    private String where() throws IOException {
        return "at byte " + (offset - bytes.remaining()) + ", in line " + (lineNumber() + 1);
    }

    @Override
    public void close() throws IOException {
        range.close();
    }
}
