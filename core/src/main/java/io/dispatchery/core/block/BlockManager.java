package io.dispatchery.core.block;

import static io.dispatchery.core.block.BlockFormat.CHUNK_BYTES;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.block.BlockStore;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.block.BlockSettings.Compression;
import io.dispatchery.core.rpc.RpcNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Writes, serves, reads and removes the blocks of one executor. Thread-safe. */
public final class BlockManager implements AutoCloseable {
    private static final int LEAST_BYTES_AHEAD = 4 << 10;

    private final String executorId;
    private final Compression compression;
    private final long fetchBuffer;
    private final Background background;
    private final Catalog catalog;
    private final BulkLinks links;

    /**
     * Takes over the store, and starts to serve it.
     *
     * @param driver opens a new connection to the driver for each holder that has no address; it may block
     * @param threads makes the few threads that read and remove blocks in the background
     * @param heapBytes this executor's share of the heap
     */
    public BlockManager(
            String executorId,
            BlockStore store,
            boolean sharedStore,
            RpcNode rpc,
            Supplier<RpcPeer> driver,
            ThreadFactory threads,
            Settings settings,
            long heapBytes) {
        this.executorId = executorId;
        this.compression = settings.get(BlockSettings.COMPRESSION);
        this.fetchBuffer = settings.get(BlockSettings.FETCH_BUFFER);
        this.background = new Background(threads);
        this.catalog = new Catalog(store, sharedStore, background, heapBytes);
        this.links = new BulkLinks(rpc, driver, background, settings);
        rpc.register(BlockServer.NAME, new BlockServer(executorId, catalog, background), Runnable::run);
    }

    public BlockOutput create(BlockId id) {
        return new BlockOutput(id, catalog, compression);
    }

    /** That segment of the producers from {@code fromPartition} up to {@code toPartition}. Fetching starts at once. */
    public InputStream read(
            Locations locations, int fromPartition, int toPartition, int segment, ReadObserver observer) {
        Objects.checkFromToIndex(fromPartition, toPartition, locations.holderOf().length);
        if (segment < 0) {
            throw new IllegalArgumentException("segment numbers start at 0, so there is no segment " + segment);
        }
        return new JoinedInput(
                locations,
                fromPartition,
                toPartition,
                segment,
                new LocalSource(catalog, locations.stageId(), segment),
                startFetching(locations, fromPartition, toPartition, segment),
                observer);
    }

    /** Copies a whole block from another executor, under the same id. Blocks until it is readable here. */
    public void copyFrom(Holder holder, BlockId id) throws IOException {
        if (catalog.contains(id)) {
            return;
        }
        long[] attempts = {id.attemptId()};
        RemoteSource source = new RemoteSource(
                links, holder, id.stageId(), FetchMessage.WHOLE_BLOCK, attempts, FetchMessage.USUAL_BYTES);
        try (BlockStore.Writer writer = catalog.create(id)) {
            for (long left = source.next(id.attemptId()); left > 0; left -= CHUNK_BYTES) {
                int length = (int) Math.min(left, CHUNK_BYTES);
                int start = source.take(length);
                writer.write(source.array(), start, length);
            }
            writer.commit();
        } finally {
            source.cancel();
        }
        catalog.add(id);
    }

    public boolean contains(BlockId id) {
        return catalog.contains(id);
    }

    /** Never blocks or throws. */
    public void remove(BlockId id) {
        catalog.remove(id);
    }

    /** Removes the stage's blocks that are committed by now. Never blocks or throws. */
    public void removeStage(long stageId) {
        catalog.removeStage(stageId);
    }

    /** Finishes the removals that were asked for, and closes the store. */
    @Override
    public void close() {
        links.close();
        background.close();
        catalog.close();
    }

    private @Nullable RemoteSource[] startFetching(Locations locations, int from, int to, int segment) {
        List<Holder> holders = locations.holders();
        long[][] attempts = attemptsByHolder(locations, from, to);
        int sources = 1;
        for (long[] held : attempts) {
            sources += held.length > 0 ? 1 : 0;
        }
        // Each source has one reply at hand and one on its way.
        int bytesAhead =
                (int) Math.max(LEAST_BYTES_AHEAD, Math.min(FetchMessage.USUAL_BYTES, fetchBuffer / 2 / sources));
        @Nullable RemoteSource[] remotes = new RemoteSource[holders.size()];
        for (int i = 0; i < remotes.length; i++) {
            Holder holder = holders.get(i);
            if (attempts[i].length > 0 && !holder.executorId().equals(executorId)) {
                remotes[i] = new RemoteSource(links, holder, locations.stageId(), segment, attempts[i], bytesAhead);
            }
        }
        return remotes;
    }

    private static long[][] attemptsByHolder(Locations locations, int from, int to) {
        int[] holderOf = locations.holderOf();
        int[] counts = new int[locations.holders().size()];
        for (int partition = from; partition < to; partition++) {
            if (holderOf[partition] >= 0) {
                counts[holderOf[partition]]++;
            }
        }
        long[][] attempts = new long[counts.length][];
        for (int holder = 0; holder < counts.length; holder++) {
            attempts[holder] = new long[counts[holder]];
        }
        for (int partition = to - 1; partition >= from; partition--) {
            int holder = holderOf[partition];
            if (holder >= 0) {
                attempts[holder][--counts[holder]] = locations.attemptOf()[partition];
            }
        }
        return attempts;
    }
}
