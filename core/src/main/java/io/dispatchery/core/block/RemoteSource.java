package io.dispatchery.core.block;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dispatchery.core.block.BulkLinks.Fetch;
import io.dispatchery.core.block.FetchMessage.Reply;
import io.dispatchery.core.block.FetchMessage.Request;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Reads from one other executor. It holds the reply that is being read and has the next on its way, so a slow reader
 * slows the holder down, and no holder waits for another.
 */
final class RemoteSource implements SegmentSource {
    private static final Reply NOTHING = new Reply(new long[0], "", new byte[0], 0, 0);

    /** A reader that has waited this long for a reply is held up by round trips, and asks for more at once. */
    private static final long SLOW_NANOS = MILLISECONDS.toNanos(10);

    private final BulkLinks links;
    private final Holder holder;
    private final long stageId;
    private final int segment;
    private final long[] attempts;
    private final int bytesAhead;
    private volatile @Nullable Fetch pending;
    private volatile boolean cancelled;
    /** The first block that the replies so far do not hold in full. */
    private int firstUnfetched;

    private Reply reply = NOTHING;
    private int nextEntry;
    private int position;
    private byte[] array = NOTHING.bytes();
    private byte[] joined = NOTHING.bytes();
    private long waitedNanos;

    /** Only a wait within a segment counts, since the first reply may have waited for a connection. */
    private boolean slow;

    /** Starts to fetch at once. Blocks are then read in the order of {@code attempts}. */
    RemoteSource(BulkLinks links, Holder holder, long stageId, int segment, long[] attempts, int bytesAhead) {
        this.links = links;
        this.holder = holder;
        this.stageId = stageId;
        this.segment = segment;
        this.attempts = attempts;
        this.bytesAhead = bytesAhead;
        request(0, bytesAhead);
    }

    @Override
    public long next(long attemptId) throws IOException {
        if (nextEntry == reply.lengths().length) {
            advance();
        }
        return reply.lengths()[nextEntry++];
    }

    @Override
    public int take(int length) throws IOException {
        if (length <= reply.end() - position) {
            array = reply.bytes();
            position += length;
            return position - length;
        }
        if (joined.length < length) {
            joined = new byte[length];
        }
        for (int filled = 0; filled < length; ) {
            if (position == reply.end()) {
                advance();
                nextEntry = 1;
            }
            int count = Math.min(length - filled, reply.end() - position);
            System.arraycopy(reply.bytes(), position, joined, filled, count);
            position += count;
            filled += count;
        }
        array = joined;
        return 0;
    }

    @Override
    public byte[] array() {
        return array;
    }

    /** Lets go of buffers that are used up, since other holders may be read for long before this one is again. */
    void rest() {
        array = joined = NOTHING.bytes();
        if (nextEntry == reply.lengths().length && reply.failure().isEmpty()) {
            reply = NOTHING;
            nextEntry = position = 0;
        }
    }

    /** How long the reader has waited since the last call. */
    long takeWaitedNanos() {
        long nanos = waitedNanos;
        waitedNanos = 0;
        return nanos;
    }

    /** Wakes a reader that waits. Safe from any thread. */
    void cancel() {
        cancelled = true;
        Fetch fetch = pending;
        if (fetch != null) {
            fetch.reply().cancel(false);
        }
    }

    private void advance() throws IOException {
        Fetch fetch = pending;
        if (fetch == null) {
            throw unreadable();
        }
        long waitedBefore = waitedNanos;
        reply = await(fetch);
        slow |= waitedNanos - waitedBefore > SLOW_NANOS && fetch.request().offset() > 0;
        pending = null;
        nextEntry = 0;
        position = reply.start();
        if (reply.lengths().length == 0) {
            throw unreadable();
        }
        if (reply.failure().isEmpty()) {
            requestWhatFollows(fetch.request());
        }
    }

    private IOException unreadable() {
        return new IOException("executor " + holder.executorId() + " could not read it: " + reply.failure());
    }

    private void requestWhatFollows(Request answered) {
        long[] lengths = reply.lengths();
        long unsent = reply.start() - (long) reply.end();
        for (long length : lengths) {
            unsent += length;
        }
        if (unsent == 0) {
            firstUnfetched += lengths.length;
            request(0, bytesAhead);
        } else {
            int last = lengths.length - 1;
            firstUnfetched += last;
            // The rest of a segment is read with no other holder in between, so it may come in the largest steps.
            request((last == 0 ? answered.offset() : 0) + lengths[last] - unsent, (int)
                    Math.max(bytesAhead, Math.min(unsent, slow ? links.longStep : FetchMessage.USUAL_BYTES)));
        }
    }

    private void request(long offset, int maxBytes) {
        int count = Math.min(attempts.length - firstUnfetched, FetchMessage.MAX_BLOCKS);
        if (count > 0) {
            long[] wanted = Arrays.copyOfRange(attempts, firstUnfetched, firstUnfetched + count);
            send(new Request(
                    holder.executorId(), stageId, segment, wanted, offset, maxBytes, links.timeout.toMillis()));
        }
    }

    private Fetch send(Request request) {
        Fetch fetch = links.send(holder, request);
        pending = fetch;
        if (cancelled) {
            cancel();
        }
        return fetch;
    }

    private Reply await(Fetch first) throws IOException {
        long start = System.nanoTime();
        try {
            Fetch fetch = first;
            for (int tried = 1; ; tried++) {
                String problem;
                try {
                    return (Reply) fetch.reply().get(links.timeout.toMillis(), MILLISECONDS);
                } catch (ExecutionException e) {
                    problem = String.valueOf(e.getCause());
                } catch (TimeoutException e) {
                    problem = "no answer in " + links.timeout.toMillis() + " ms (" + BlockSettings.FETCH_TIMEOUT.key()
                            + ")";
                }
                links.drop(fetch);
                if (tried == links.tries) {
                    throw new UnreachableException(
                            "executor " + holder.executorId() + " was not reached in " + tried + " tries: " + problem);
                }
                fetch = send(fetch.request());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for executor " + holder.executorId());
        } catch (CancellationException e) {
            throw new IOException("the input is closed", e);
        } finally {
            waitedNanos += System.nanoTime() - start;
        }
    }

    /** The fault lies in reaching the holder, not in one of its blocks. */
    static final class UnreachableException extends IOException {
        private static final long serialVersionUID = 1;

        UnreachableException(String message) {
            super(message);
        }
    }
}
