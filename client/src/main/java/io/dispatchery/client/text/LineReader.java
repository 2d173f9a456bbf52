package io.dispatchery.client.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.task.PermanentFailureException;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** Reads lines that end in LF, CRLF or CR. Unlike the JDK's readers, it limits a line and says where a bad byte is. */
final class LineReader implements Closeable {
    /** The longest line, counted in UTF-8. */
    static final int MAX_LINE_BYTES = 64 << 20;

    private static final int BUFFER = 16 << 10;

    private final Path file;
    private final InputStream stream;
    private final CharsetDecoder decoder;
    private final long start;
    private final long end;
    private final boolean fromFirstLine;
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

    /** The stream is at the offset {@code start} of the file, and is read up to {@code end}. */
    LineReader(Path file, InputStream stream, Charset charset, long start, long end, boolean fromFirstLine) {
        this.file = file;
        this.stream = stream;
        this.decoder = charset.newDecoder();
        this.start = start;
        this.offset = start;
        this.end = end;
        this.fromFirstLine = fromFirstLine;
    }

    static PermanentFailureException tooLong(Path file, String where) {
        return new PermanentFailureException(
                file + " has a line of more than 64 MiB " + where + "; check that it is text, and break up the line");
    }

    static PermanentFailureException damaged(Path file, IOException failure) {
        String reason = failure instanceof EOFException ? "it ends early" : failure.getMessage();
        return new PermanentFailureException(file + " is not a sound gzip file: " + reason, failure);
    }

    long linesRead() {
        return lines;
    }

    long bytesRead() {
        return offset - start;
    }

    /** The next line without its ending, or null after the last. */
    @Nullable
    String readLine() throws IOException {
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

    private void keep(String piece) {
        if (!piece.isEmpty()) {
            pieces.add(piece);
            piecesBytes += piece.getBytes(UTF_8).length;
        }
        if (piecesBytes > MAX_LINE_BYTES) {
            pieces.clear();
            throw tooLong(file, where());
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
                throw new BadByteException(file + " is not valid " + decoder.charset() + " text " + where());
            } else if (noMoreBytes) {
                return false;
            }
            readMore();
        }
    }

    private void readMore() throws IOException {
        bytes.compact();
        int wanted = (int) Math.min(bytes.remaining(), end - offset);
        int count;
        try {
            count = wanted <= 0 ? -1 : stream.read(bytes.array(), bytes.position(), wanted);
        } catch (ZipException | EOFException e) {
            throw damaged(file, e);
        }
        noMoreBytes = count < 0;
        if (count > 0) {
            offset += count;
            bytes.position(bytes.position() + count);
        }
        bytes.flip();
    }

    private String where() {
        return "at byte " + (offset - bytes.remaining()) + (fromFirstLine ? ", in line " + (lines + 1) : "");
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}
