package io.dispatchery.core.block;

import static io.dispatchery.core.block.BlockFormat.CHUNK_BYTES;
import static io.dispatchery.core.block.BlockFormat.HEADER_BYTES;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One segment of a range of producers, in their order. Each chunk is checked before any of it is handed out. Once a read
 * has failed every later one does, so a failure cannot pass for the end. Only {@link #close} is safe from other threads.
 */
final class JoinedInput extends InputStream {
    private final Locations locations;
    private final int endPartition;
    private final int segment;
    private final LocalSource local;
    /** Each holder has a source here. It is null for this executor, and for holders of nothing in the range. */
    private final @Nullable RemoteSource[] remotes;

    private final ReadObserver observer;
    private final CRC32C crc = new CRC32C();
    private volatile boolean closed;
    private @Nullable Throwable failure;

    private int partition;
    private SegmentSource source;
    private long segmentLength;
    private long segmentOffset;

    private byte[] chunk = {};
    private byte @Nullable [] inflated;
    private int position;
    private int limit;
    private long unreportedBytes;

    JoinedInput(
            Locations locations,
            int fromPartition,
            int toPartition,
            int segment,
            LocalSource local,
            @Nullable RemoteSource[] remotes,
            ReadObserver observer) {
        this.locations = locations;
        this.partition = fromPartition - 1;
        this.endPartition = toPartition;
        this.segment = segment;
        this.local = local;
        this.source = local;
        this.remotes = remotes;
        this.observer = observer;
    }

    @Override
    public int read() throws IOException {
        if (position == limit) {
            boolean more = nextChunk();
            reportBytes();
            if (!more) {
                return -1;
            }
        }
        return chunk[position++] & 0xFF;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, target.length);
        int filled = 0;
        while (filled < length && (position < limit || nextChunk())) {
            int count = Math.min(length - filled, limit - position);
            System.arraycopy(chunk, position, target, offset + filled, count);
            position += count;
            filled += count;
        }
        reportBytes();
        return filled == 0 && length > 0 ? -1 : filled;
    }

    @Override
    public int available() {
        return limit - position;
    }

    @Override
    public void close() {
        closed = true;
        for (RemoteSource remote : remotes) {
            if (remote != null) {
                remote.cancel();
            }
        }
    }

    private void reportBytes() {
        if (unreportedBytes > 0) {
            observer.bytesRead(unreportedBytes);
            unreportedBytes = 0;
        }
    }

    private boolean nextChunk() throws IOException {
        if (failure != null) {
            throw new IOException(failure.getMessage(), failure);
        }
        if (closed) {
            throw new IOException("the input is closed");
        }
        try {
            while (segmentOffset == segmentLength) {
                if (partition + 1 == endPartition) {
                    return false;
                }
                nextProducer();
            }
            readChunk();
            return true;
        } catch (IOException e) {
            IOException explained = closed || Thread.currentThread().isInterrupted() ? e : reportLost(e);
            failure = explained;
            throw explained;
        } catch (RuntimeException | Error e) {
            failure = e;
            throw e;
        } finally {
            reportWait();
        }
    }

    private void reportWait() {
        long nanos = source instanceof RemoteSource remote ? remote.takeWaitedNanos() : 0;
        if (nanos > 0) {
            observer.waited(nanos);
        }
    }

    private void nextProducer() throws IOException {
        int holder = locations.holderOf()[++partition];
        if (holder == Locations.EMPTY) {
            return;
        }
        if (holder == Locations.MISSING) {
            throw new IOException("it has no output now");
        }
        RemoteSource remote = holder == Locations.SHARED ? null : remotes[holder];
        if (source != remote && source instanceof RemoteSource last) {
            reportWait();
            last.rest();
        }
        source = remote == null ? local : remote;
        segmentLength = source.next(locations.attemptOf()[partition]);
        segmentOffset = 0;
    }

    private void readChunk() throws IOException {
        long room = segmentLength - segmentOffset - HEADER_BYTES;
        if (room <= 0) {
            throw damaged();
        }
        int header = source.take(HEADER_BYTES);
        int marked = BlockFormat.getInt(source.array(), header);
        int check = BlockFormat.getInt(source.array(), header + Integer.BYTES);
        int stored = marked < 0 ? -marked : marked;
        if (stored <= 0 || stored > Math.min(room, CHUNK_BYTES)) {
            throw damaged();
        }
        int start = source.take(stored);
        byte[] content = source.array();
        int length = stored;
        if (marked < 0) {
            if (inflated == null) {
                inflated = new byte[CHUNK_BYTES];
            }
            length = Lz4.decompress(content, start, stored, inflated);
            content = inflated;
            start = 0;
        }
        crc.reset();
        crc.update(content, start, length);
        if (check != BlockFormat.check(crc.getValue(), locations.attemptOf()[partition], segment, segmentOffset)) {
            throw damaged();
        }
        segmentOffset += HEADER_BYTES + stored;
        chunk = content;
        position = start;
        limit = start + length;
        unreportedBytes += length;
    }

    private IOException damaged() {
        return new IOException("the chunk at byte " + segmentOffset + " of segment " + segment + " is damaged");
    }

    private IOException reportLost(IOException cause) {
        String reason = cause.getMessage() == null ? cause.toString() : cause.getMessage();
        boolean unreachable = cause instanceof RemoteSource.UnreachableException;
        int producer = locations.first() + partition;
        observer.lost(
                new LostInput(locations.stageId(), producer, locations.attemptOf()[partition], unreachable, reason));
        return new IOException(
                "cannot read partition " + producer + " of stage " + locations.stageId() + ": " + reason, cause);
    }
}
