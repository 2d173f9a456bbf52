package io.dispatchery.client.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.client.io.FileSplit;
import io.dispatchery.client.io.FormatWriter;
import io.dispatchery.client.io.InputFile;
import io.dispatchery.client.io.ReadFormat;
import io.dispatchery.client.io.RecordReader;
import io.dispatchery.client.io.WriteFormat;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Iterator;
import java.util.List;

/** The formats behind {@code TextFiles}. A charset is given by its name, and a file's byte-order mark overrides it. */
public final class TextFormats {
    private static final int LARGEST_WHOLE_FILE = 1 << 30;

    private TextFormats() {}

    /** A record for each line. */
    public record Lines(String charset) implements ReadFormat<String> {
        @Override
        public RecordReader<String> open(FileSplit split) throws IOException {
            return new LineReader(TextRange.open(split, Charset.forName(charset)));
        }

        @Override
        public boolean canSplit(InputFile file) throws IOException {
            return TextRange.canSplit(file, Charset.forName(charset));
        }
    }

    /** A record for each file: its text. */
    public record WholeText(String charset) implements ReadFormat<String> {
        @Override
        public RecordReader<String> open(FileSplit split) throws IOException {
            TextRange text = TextRange.open(split, Charset.forName(charset));
            ByteBuffer bytes = ByteBuffer.wrap(readAll(split.file(), text));
            try {
                return one(text.charset().newDecoder().decode(bytes).toString());
            } catch (CharacterCodingException e) {
                throw new BadByteException(text.name() + " is not valid " + text.charset() + " text at byte "
                        + (text.start() + bytes.position()));
            }
        }

        @Override
        public boolean canSplit(InputFile file) {
            return false;
        }
    }

    /** A record for each file: its stored bytes. */
    public record WholeBytes() implements ReadFormat<byte[]> {
        @Override
        public RecordReader<byte[]> open(FileSplit split) throws IOException {
            return one(readAll(split.file(), split.file().open(0)));
        }

        @Override
        public boolean canSplit(InputFile file) {
            return false;
        }

        @Override
        public boolean decompresses() {
            return false;
        }
    }

    /** A line of UTF-8 for each record. */
    public record LineOutput<T>() implements WriteFormat<T> {
        @Override
        public String extension() {
            return "";
        }

        @Override
        public FormatWriter<T> open(OutputStream stream) {
            Writer text = new BufferedWriter(new OutputStreamWriter(stream, UTF_8.newEncoder()));
            return new FormatWriter<>() {
                @Override
                public void write(T record) throws IOException {
                    text.write(String.valueOf(record));
                    text.write('\n');
                }

                @Override
                public void finish() throws IOException {
                    text.close();
                }
            };
        }
    }

    /** Reading and decoding hold several copies at once, so a file may take only a part of the heap. */
    private static byte[] readAll(InputFile file, InputStream content) throws IOException {
        int limit = (int) Math.min(LARGEST_WHOLE_FILE, Runtime.getRuntime().maxMemory() / 8);
        if (file.size() <= limit) {
            byte[] bytes = content.readNBytes(limit);
            if (content.read() < 0) {
                return bytes;
            }
        }
        throw new PermanentFailureException(file.name() + " holds more than " + (limit >> 20)
                + " MiB, the most that is read whole (an eighth of the heap, up to 1 GiB); read it by lines, or raise"
                + " executor.memory");
    }

    private static <T> RecordReader<T> one(T record) {
        Iterator<T> rest = List.of(record).iterator();
        return () -> rest.hasNext() ? rest.next() : null;
    }
}
