package io.dispatchery.client.storage;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.client.io.Compression;
import io.dispatchery.client.io.FileSplit;
import io.dispatchery.client.io.ReadFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lists files on the driver, and cuts them into ranges. */
public final class FileCutter<T> {
    /** How many times its size a compressed file is taken to hold, if nothing better is known. */
    private static final int USUAL_RATIO = 8;

    /** A smaller gzip file cannot hold enough to fill a partition. */
    private static final int LEAST_MEASURED = 16 << 10;

    private final ReadFormat<T> format;
    private final List<Entry> entries = new ArrayList<>();
    private long totalSize;

    private record Entry(Path path, ListedFile file, long contentSize, boolean mayBeCut) {}

    public FileCutter(List<Path> paths, ReadFormat<T> format, ClassLoader loader) {
        this.format = format;
        Compressions compressions = format.decompresses() ? Compressions.load(loader) : null;
        for (Path given : paths) {
            for (Map.Entry<Path, Version> found : InputFiles.find(given).entrySet()) {
                Path path = found.getKey();
                ListedFile file = new ListedFile(Location.of(path), found.getValue(), compressions, null);
                Compression compression = compressions == null ? null : compressions.byName(path.toString());
                long size = contentSize(path, file.version().size(), compression);
                entries.add(new Entry(path, file, size, compression == null && !Location.isInZip(path)));
                totalSize += size;
            }
        }
    }

    /** A gzip file ends with the size of its last member, which is cheap to read on a local disk. */
    private static long contentSize(Path path, long stored, @Nullable Compression compression) {
        if (compression == null) {
            return stored;
        } else if (!(compression instanceof Gzip) || stored < LEAST_MEASURED || !Location.isLocal(path)) {
            return stored * USUAL_RATIO;
        }
        try (FileChannel channel = FileChannel.open(path)) {
            ByteBuffer last = ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            channel.read(last, stored - Integer.BYTES);
            return Math.max(stored * USUAL_RATIO, Integer.toUnsignedLong(last.getInt(0)));
        } catch (IOException e) {
            // The task that reads the file reports what is wrong with it.
            return stored * USUAL_RATIO;
        }
    }

    /** About how many bytes of content the files hold. */
    public long totalSize() {
        return totalSize;
    }

    /** Lays the files end to end, and cuts those that allow it at each multiple of the share. */
    public List<FileRange<T>> cut(long share) {
        List<FileRange<T>> ranges = new ArrayList<>();
        long before = 0;
        for (Entry entry : entries) {
            long size = entry.contentSize;
            long firstCut = share - before % share;
            ListedFile cuttable = entry.mayBeCut && firstCut < size ? inspect(entry) : null;
            long start = 0;
            for (long end = firstCut; cuttable != null && end < size; start = end, end += share) {
                ranges.add(new FileRange<>(format, cuttable, start, end, end - start, null));
            }
            ListedFile file = cuttable != null ? cuttable : entry.file;
            ranges.add(new FileRange<>(format, file, start, FileSplit.END_OF_FILE, size - start, null));
            before += size;
        }
        return ranges;
    }

    /** The file with its first bytes, if it can be cut. One that cannot be read is left whole, for its task to report. */
    private @Nullable ListedFile inspect(Entry entry) {
        try (OpenFile open = new OpenFile(entry.path, entry.file, null)) {
            return !open.isCompressed() && format.canSplit(open) ? entry.file.withHead(open.head()) : null;
        } catch (IOException | PermanentFailureException e) {
            return null;
        }
    }
}
