package io.dispatchery.client;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.plan.Cursor;
import io.dispatchery.client.transfer.Receipt;
import io.dispatchery.client.transfer.Transfer;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Brings a dataset to the driver in rounds. Each round is a job on more of the first partitions of one retained stage,
 * whose tasks send their records to the driver's disk. One round runs while the one before it is read, and no task
 * waits for the reader. A rollback runs earlier partitions again, so each round's receipts show whether what was handed
 * over still holds.
 */
final class RecordStream<T> extends Cursor<T> {
    /** A round has a partition for each slot, or as many more as should give this many bytes. */
    private static final long ROUND_BYTES = 64 << 20;

    private static final int FASTEST_GROWTH = 4;

    private final Session session;
    private final JobSpec job;
    private final Transfer transfer;
    private final Serializer serializer;

    // These belong to the thread that reads.
    private Serializer.@Nullable Codec codec;
    private ByteSource records = new ByteSource(new byte[0]);
    private List<Receipt> received = List.of();
    private int firstOfRound;
    private int nextPartition;

    // These are guarded by this object, since any thread may close the stream.
    private final RetainedStages stages = new RetainedStages();
    private @Nullable Job<List<Receipt>> running;
    private volatile boolean closed;

    private RecordStream(Session session, JobSpec job, Transfer transfer) {
        this.session = session;
        this.job = job;
        this.transfer = transfer;
        this.serializer = session.serializer(job);
    }

    static <T> Stream<T> of(Dataset<T> dataset) {
        Transfer transfer = dataset.session.transfers().open();
        JobSpec job = dataset.job("stream", records -> new Actions.Send("stream", records, transfer.id()));
        RecordStream<T> records = new RecordStream<>(dataset.session, job, transfer);
        return StreamSupport.stream(new ExclusiveSpliterator<>(records), false).onClose(records::close);
    }

    @Override
    protected boolean advance() {
        boolean more = false;
        try {
            requireOpen();
            if (codec == null) {
                codec = serializer.codec();
            }
            more = (records.hasMore() || openNextPartition()) && found(Records.<T>read(codec, records));
            return more;
        } finally {
            if (!more) {
                close();
                if (codec != null) {
                    codec.close();
                    codec = null;
                }
            }
        }
    }

    private boolean openNextPartition() {
        while (nextPartition < job.partitions()) {
            if (nextPartition == received.size()) {
                awaitRound();
            }
            records = new ByteSource(transfer.read(nextPartition++ - firstOfRound));
            if (records.hasMore()) {
                return true;
            }
        }
        return false;
    }

    private void awaitRound() {
        transfer.dropBatch();
        Job<List<Receipt>> round = running();
        List<Receipt> all = round.await();
        for (int partition = 0; partition < received.size(); partition++) {
            if (!all.get(partition).hasSameBytesAs(received.get(partition))) {
                throw new JobFailedException(
                        "the stream of " + job + " cannot go on: lost data came out differently when it was computed"
                                + " again, which changed partition " + partition + " after the stream had handed it"
                                + " over. Make the functions deterministic, or call checkpoint() before stream()",
                        null);
            }
        }
        firstOfRound = received.size();
        received = all;
        List<Receipt> added = all.subList(firstOfRound, all.size());
        transfer.accept(added);
        if (all.size() < job.partitions()) {
            long bytes = added.stream().mapToLong(Receipt::bytes).sum();
            start(Math.min((long) FASTEST_GROWTH * added.size(), ROUND_BYTES * added.size() / Math.max(1, bytes)));
        }
    }

    private synchronized Job<List<Receipt>> running() {
        requireOpen();
        if (running == null) {
            stages.retain(session.driver(), job);
            // The members of a gang run together.
            start(job.last().needs().gang() ? job.partitions() : 0);
        }
        return requireNonNull(running);
    }

    private synchronized void start(long morePartitions) {
        requireOpen();
        long end = received.size() + Math.max(morePartitions, session.driver().parallelism());
        running = session.start(job.firstPartitions((int) Math.min(job.partitions(), end)), Results<Receipt>::toList);
    }

    private void requireOpen() {
        if (closed) {
            throw new CancellationException("the stream of " + job + " has been closed, or has failed");
        }
    }

    private synchronized void close() {
        closed = true;
        if (running != null) {
            running.cancel();
        }
        stages.release();
        transfer.close();
    }
}
