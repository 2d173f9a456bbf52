package io.dispatchery.beam.view;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.task.shuffle.spill.Entries;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.collect.AbstractIterator;
import org.jspecify.annotations.Nullable;

/** Records in the order of their prefixes, in a file whose pages are indexed on the heap. Thread-safe. */
final class SortedFile implements Closeable {
    private static final int PAGE = 4 << 10;

    private final Path path;
    private final RandomAccessFile file;

    // For each page, and for the end of the file.
    private long[] firstPrefixes = new long[16];
    private long[] countsBefore = new long[16];
    private long[] positions = new long[16];
    private int pages;

    /** Writes the file, and deletes it when it is closed. */
    SortedFile(Entries sorted, Path path) throws IOException {
        this.path = path;
        try {
            write(sorted);
            file = new RandomAccessFile(path.toFile(), "r");
        } catch (IOException | RuntimeException e) {
            Files.deleteIfExists(path);
            throw e;
        }
    }

    private void write(Entries sorted) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(path), 16 * PAGE)) {
            ByteSink page = new ByteSink(2 * PAGE);
            long count = 0;
            for (boolean more = sorted.next(); more; ) {
                if (pages + 1 == positions.length) {
                    firstPrefixes = Arrays.copyOf(firstPrefixes, 2 * positions.length);
                    countsBefore = Arrays.copyOf(countsBefore, 2 * positions.length);
                    positions = Arrays.copyOf(positions, 2 * positions.length);
                }
                firstPrefixes[pages] = sorted.prefix();
                for (page.truncate(0); more && page.size() < PAGE; more = sorted.next(), count++) {
                    page.writeVarLong(sorted.prefix() - firstPrefixes[pages]);
                    page.writeBytes(sorted.bytes(), sorted.offset(), sorted.length());
                }
                out.write(page.array(), 0, page.size());
                countsBefore[pages + 1] = count;
                positions[pages + 1] = positions[pages] + page.size();
                pages++;
            }
        }
    }

    /** How many records have a lower prefix. */
    long countBelow(long prefix) {
        int page = lastBelow(firstPrefixes, prefix);
        long count = countsBefore[page];
        for (Entries records = from(page); records.next() && records.prefix() < prefix; ) {
            count++;
        }
        return count;
    }

    ByteSource get(long index) {
        int page = lastBelow(countsBefore, index + 1);
        Entries records = from(page);
        for (long at = countsBefore[page]; at <= index; at++) {
            records.next();
        }
        return records.open();
    }

    /** The records with prefixes from the least to the most. */
    Iterator<ByteSource> range(long least, long most) {
        Entries records = from(lastBelow(firstPrefixes, least));
        return new AbstractIterator<>() {
            @Override
            protected @Nullable ByteSource computeNext() {
                while (records.next() && records.prefix() <= most) {
                    if (records.prefix() >= least) {
                        return records.open();
                    }
                }
                return endOfData();
            }
        };
    }

    /** The last page whose number in this array is below the given one, or else the first. */
    private int lastBelow(long[] numbers, long bound) {
        int low = 0;
        for (int high = pages - 1; low < high; ) {
            int middle = (low + high + 1) >>> 1;
            if (numbers[middle] < bound) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    private Entries from(int firstPage) {
        return new Entries() {
            private int page = firstPage - 1;
            private ByteSource source = new ByteSource(new byte[0]);

            @Override
            public boolean next() {
                if (!source.hasMore()) {
                    if (page + 1 >= pages) {
                        return false;
                    }
                    source = new ByteSource(load(++page));
                }
                long prefix = firstPrefixes[page] + source.readVarLong();
                int length = source.readCount();
                return found(prefix, source.array(), source.take(length), length);
            }
        };
    }

    /** A channel would need no lock, but the interrupt of one attempt would close it for all. */
    private synchronized byte[] load(int page) {
        try {
            byte[] bytes = new byte[(int) (positions[page + 1] - positions[page])];
            file.seek(positions[page]);
            file.readFully(bytes);
            return bytes;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
        Files.deleteIfExists(path);
    }
}
