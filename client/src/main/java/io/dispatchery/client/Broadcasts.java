package io.dispatchery.client;

import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.graph.HandleCleaner;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Closes the broadcasts of a cluster that nothing can read any more. Whatever holds a handle, even an encoded one, refers to
 * its {@link Anchor}. Where bytes with a handle go cannot always be known, and such a broadcast is kept. Thread-safe.
 */
final class Broadcasts {
    /** The accumulator in which an attempt reports the tokens of the handles that it has encoded. */
    static final long WRITTEN_HANDLES = Long.MIN_VALUE;

    private final HandleCleaner cleaner;

    /** The anchors of the open broadcasts, by their tokens. They are held weakly unless they are kept. */
    private final Map<Long, Supplier<@Nullable Anchor>> open = new ConcurrentHashMap<>();

    Broadcasts(HandleCleaner cleaner) {
        this.cleaner = cleaner;
    }

    /** @param inner the leases of the broadcasts whose handles are in this one's value */
    Anchor add(long token, BroadcastLease lease, Set<BroadcastLease> inner) {
        Anchor anchor = new Anchor(token, lease.id(), inner);
        open.put(token, new WeakReference<>(anchor)::get);
        Lease forgetting = () -> {
            open.remove(token);
            lease.close();
        };
        anchor.lease = cleaner.closeWith(anchor, forgetting, lease.bytes());
        return anchor;
    }

    /** The task is encoding a handle, which may so outlive the stage that brought it. */
    static void noteWritten(TaskContext task, long token) {
        task.<Set<Long>>accumulator(WRITTEN_HANDLES, HashSet::new, Broadcasts::encode)
                .add(token);
    }

    private static byte[] encode(Set<Long> tokens) {
        ByteBuffer bytes = ByteBuffer.allocate(tokens.size() * Long.BYTES);
        tokens.forEach(bytes::putLong);
        return bytes.array();
    }

    /** Takes an update of {@link #WRITTEN_HANDLES}. */
    void keepWritten(byte[] update) {
        for (ByteBuffer tokens = ByteBuffer.wrap(update); tokens.hasRemaining(); ) {
            Supplier<@Nullable Anchor> known = open.get(tokens.getLong());
            Anchor anchor = known == null ? null : known.get();
            if (anchor != null) {
                anchor.keepUntilClosed();
            }
        }
    }

    /** The lease of one broadcast, which closes when it is unreachable. It does not refer to the value. */
    final class Anchor implements BroadcastLease {
        private final long token;
        private final long id;
        private final Set<BroadcastLease> needed;
        private volatile Lease lease = () -> {};

        private Anchor(long token, long id, Set<BroadcastLease> inner) {
            this.token = token;
            this.id = id;
            this.needed = new HashSet<>(inner);
            needed.add(this);
        }

        @Override
        public long id() {
            return id;
        }

        /** This lease, and those of the broadcasts whose handles are in its value. */
        Set<BroadcastLease> needed() {
            return needed;
        }

        void keepUntilClosed() {
            open.replace(token, () -> this);
        }

        @Override
        public void close() {
            lease.close();
        }
    }
}
