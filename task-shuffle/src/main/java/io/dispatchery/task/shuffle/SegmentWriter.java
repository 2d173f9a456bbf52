package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.task.shuffle.spill.Reservation;
import io.dispatchery.task.shuffle.spill.SegmentBuffer;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Encodes pairs at once for their segments. A record is its length, its key and its value. A length of zero is followed by a
 * tag and something other than a record.
 */
final class SegmentWriter {
    /** The tag of the records' header, with which each segment starts if there is one. */
    static final int HEADER = 0;
    /** The tag of the report that ends the first segment. */
    private static final int HASHINGS = 1;

    private final Serializer.Batch batch;
    private final SegmentBuffer buffer;

    SegmentWriter(Workspace workspace, int segments) {
        batch = workspace.batch();
        buffer = new SegmentBuffer(workspace, segments);
    }

    void write(int segment, @Nullable Object key, @Nullable Object value) throws IOException {
        ByteSink record = buffer.startRecord(segment);
        batch.write(key, record);
        batch.write(value, record);
        buffer.endRecord(record);
    }

    /** Writes a value that an aggregation has yet to add to a result. One more byte marks such a record. */
    void writeUnfolded(int segment, @Nullable Object key, @Nullable Object value) throws IOException {
        ByteSink record = buffer.startRecord(segment);
        batch.write(key, record);
        batch.write(value, record);
        record.write(0);
        buffer.endRecord(record);
    }

    /** Reports to the first segment's {@link HashAgreement}. No record may follow. */
    void writeHashings(Map<String, String> hashings) throws IOException {
        if (!hashings.isEmpty()) {
            ByteSink report = tagged(HASHINGS);
            report.writeMap(hashings, ByteSink::writeString);
            buffer.append(0, report.toByteArray());
        }
    }

    boolean makeRoom(Reservation other, long bytes) throws IOException {
        return buffer.makeRoom(other, bytes);
    }

    void finish() throws IOException {
        byte[] header = batch.header();
        if (header.length > 0) {
            ByteSink marked = tagged(HEADER);
            marked.writeBytes(header);
            header = marked.toByteArray();
        }
        buffer.finish(header);
    }

    private static ByteSink tagged(int tag) {
        ByteSink sink = new ByteSink();
        sink.write(0);
        sink.write(tag);
        return sink;
    }
}
