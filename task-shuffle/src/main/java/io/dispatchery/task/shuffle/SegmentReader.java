package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.task.shuffle.spill.Sorter;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;
import java.io.InputStream;

/** Reads what {@link SegmentWriter}s wrote for one partition, as it arrives. */
final class SegmentReader<K, V> extends PairReader<K, V> {
    private static final int REPORT_EVERY = 1 << 14;

    private final Workspace workspace;
    private final TaskContext context;
    private final ByteSource source;
    private final HashAgreement agreement;
    private int unreported;
    private int offset;
    private int length;
    private long end;

    SegmentReader(Workspace workspace, InputStream segment) {
        this(workspace, segment, new HashAgreement());
    }

    /** The readers of segments whose keys must meet share an agreement. */
    SegmentReader(Workspace workspace, InputStream segment, HashAgreement agreement) {
        this.workspace = workspace;
        this.agreement = agreement;
        context = workspace.context();
        source = new ByteSource(segment);
    }

    @Override
    public boolean next() {
        if (!start()) {
            return false;
        }
        end = source.consumed() + length;
        return found(workspace.read(source), workspace.read(source));
    }

    /** Whether {@link SegmentWriter#writeUnfolded} wrote the record that {@link #next} gave. Ask once for each record. */
    boolean takeUnfoldedMark() {
        boolean marked = source.consumed() < end;
        if (marked) {
            source.take(1);
        }
        return marked;
    }

    /** Moves to the next record and decodes only its key, for {@link #copyTo}. */
    @SuppressWarnings("NullAway") // There is no value to give.
    boolean nextKey() {
        if (!start()) {
            return false;
        }
        offset = source.take(length);
        return found(workspace.read(new ByteSource(source.array(), offset, length)), null);
    }

    /** The bytes of the current record. */
    int length() {
        return length;
    }

    void copyTo(Sorter sorter, long prefix) throws IOException {
        sorter.add(prefix, source.array(), offset, length);
    }

    private boolean start() {
        context.checkKilled();
        boolean more = readLength();
        if (!more || unreported == REPORT_EVERY) {
            context.metrics().add(Metric.RECORDS_IN, unreported);
            unreported = 0;
        }
        if (more) {
            unreported++;
        }
        return more;
    }

    private boolean readLength() {
        while (source.hasMore()) {
            length = source.readCount();
            if (length > 0) {
                return true;
            }
            if (source.readByte() == SegmentWriter.HEADER) {
                workspace.readHeader(source.readBytes());
            } else {
                agreement.check(source.readMap(ByteSource::readString));
            }
        }
        return false;
    }
}
