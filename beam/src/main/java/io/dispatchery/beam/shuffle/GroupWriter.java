package io.dispatchery.beam.shuffle;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.beam.task.Attempt;
import io.dispatchery.beam.task.Operator;
import io.dispatchery.task.shuffle.spill.SegmentBuffer;
import java.io.IOException;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;

/** Writes the records of a {@link Grouping}, one for each window of an element. */
final class GroupWriter implements Operator {
    private final Coder<Object> keyCoder;
    private final Coder<BoundedWindow> windowCoder;
    private final CoderSerializer values;
    private final boolean merging;
    private final boolean timestamps;
    private final boolean plain;
    private final SegmentBuffer output;
    private final int firstSegment;
    private final int segments;
    private final ByteSink key = new ByteSink();

    GroupWriter(Grouping grouping, Attempt attempt) {
        keyCoder = grouping.coder().getKeyCoder();
        windowCoder = grouping.windowCoder();
        values = grouping.serializer();
        merging = grouping.windowing().needsMerge();
        timestamps = grouping.hasTimestamps();
        plain = grouping.values() == Grouping.Values.PLAIN;
        output = attempt.output();
        firstSegment = attempt.firstSegment(grouping.exchange());
        segments = grouping.exchange().segments();
    }

    @Override
    public void process(WindowedValue<Object> element) throws IOException {
        KV<?, ?> pair = (KV<?, ?>) element.getValue();
        key.truncate(0);
        keyCoder.encode(pair.getKey(), key);
        int keyLength = key.size();
        for (BoundedWindow window : element.getWindows()) {
            if (!merging) {
                key.truncate(keyLength);
                windowCoder.encode(window, key);
            }
            ByteSink record = output.startRecord(firstSegment + Encodings.partitionOf(key, segments));
            record.writeBytes(key.array(), 0, key.size());
            if (merging) {
                windowCoder.encode(window, record);
            }
            if (timestamps) {
                record.writeLong(element.getTimestamp().getMillis());
            }
            values.write(
                    plain
                            ? pair.getValue()
                            : WindowedValues.of(pair.getValue(), element.getTimestamp(), window, element.getPaneInfo()),
                    record);
            output.endRecord(record);
        }
    }
}
