package io.dispatchery.client.transfer;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.client.transfer.ChunkFile.Chunk;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The driver's end of the uploads of one stage. They arrive in batches, a file for each, of which the oldest can be
 * read. It is freed when it is closed or no longer reachable. Thread-safe.
 */
public final class Transfer implements AutoCloseable {
    /** Why a closed transfer refuses a request. A failed ask carries only text, so an attempt knows it by this. */
    static final String FREED = "the records are gone, since their checkpoint was dropped, or their stream or"
            + " cluster was closed; drop a checkpoint only once nothing can be computed from it again";

    private static final byte[] END = {};

    private final long id;
    private final Supplier<Path> directory;
    private final Deque<Batch> batches = new ArrayDeque<>(2);
    private Map<Long, List<Chunk>> uploads = new HashMap<>();
    private @Nullable ChunkFile file;
    private boolean closed;

    /** The chunks of some partitions. There is no file if all of them are empty. */
    private record Batch(@Nullable ChunkFile file, List<List<Chunk>> partitions) {}

    Transfer(long id, Supplier<Path> directory) {
        this.id = id;
        this.directory = directory;
    }

    /** What tasks name it by. */
    public long id() {
        return id;
    }

    /**
     * Ends a batch, whose partitions are these uploads. The others, which were those of losing attempts, are dropped.
     */
    public synchronized void accept(List<Receipt> winners) {
        requireOpen();
        List<List<Chunk>> partitions = new ArrayList<>();
        for (Receipt winner : winners) {
            List<Chunk> chunks = uploads.getOrDefault(winner.attemptId(), List.of());
            long bytes = chunks.stream().mapToLong(Chunk::length).sum();
            if (bytes != winner.bytes()) {
                throw new DispatcheryException("the driver has " + bytes + " of the " + winner.bytes()
                        + " bytes that attempt " + winner.attemptId() + " sent");
            }
            partitions.add(chunks);
        }
        batches.add(new Batch(file, partitions));
        uploads = new HashMap<>();
        file = null;
    }

    /** The bytes of the oldest batch's partition with this index. */
    public InputStream read(int partition) {
        return new ChunkStream(index -> chunk(partition, index));
    }

    /** Frees the oldest batch, if there is one. */
    public synchronized void dropBatch() {
        Batch oldest = batches.poll();
        if (oldest != null && oldest.file != null) {
            oldest.file.close();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        uploads.clear();
        while (!batches.isEmpty()) {
            dropBatch();
        }
        if (file != null) {
            file.close();
        }
    }

    synchronized void append(long attemptId, byte[] bytes, int offset, int length) {
        requireOpen();
        if (file == null) {
            file = new ChunkFile(directory.get());
        }
        uploads.computeIfAbsent(attemptId, first -> new ArrayList<>()).add(file.append(bytes, offset, length));
    }

    /** A chunk of the oldest batch, or an empty array past the partition's end. */
    synchronized byte[] chunk(int partition, int index) {
        requireOpen();
        Batch batch = batches.element();
        List<Chunk> chunks = batch.partitions.get(partition);
        return index < chunks.size() ? requireNonNull(batch.file).read(chunks.get(index)) : END;
    }

    private void requireOpen() {
        if (closed) {
            throw new DispatcheryException(FREED);
        }
    }
}
