package io.dispatchery.beam.view;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.beam.task.Attempt;
import io.dispatchery.beam.task.Exchange;
import io.dispatchery.beam.task.Operator;
import io.dispatchery.beam.task.Step;
import io.dispatchery.task.shuffle.spill.SegmentBuffer;
import java.io.IOException;
import java.io.Serializable;
import java.util.zip.CRC32C;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.Materializations;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.WindowedValue;
import org.jspecify.annotations.Nullable;

/**
 * A view, and the exchange that has its elements. A record is the length of a window, the window and a value. Each writer also
 * gives a summary of its records, which tells a reader how large they are, and whether it has these very ones already.
 */
@SuppressWarnings("deprecation") // Beam marks what only runners may ask of a view.
public record SideInput(PCollectionView<?> view, Exchange exchange) implements Serializable {
    /** The segments of the exchange. */
    public static final int SEGMENTS = 2;

    static final int RECORDS = 0;
    static final int SUMMARY = 1;

    public Step writer() {
        return (attempt, outputs) -> new Writer(this, attempt);
    }

    @SuppressWarnings("unchecked") // It is given only the view's elements.
    Coder<Object> coder() {
        return (Coder<Object>) view.getCoderInternal();
    }

    @SuppressWarnings("unchecked") // It is given only the view's windows.
    Coder<BoundedWindow> windowCoder() {
        return (Coder<BoundedWindow>)
                view.getWindowingStrategyInternal().getWindowFn().windowCoder();
    }

    /** The coder of the keys that values are looked up by, or null if the view is no map. */
    @SuppressWarnings("unchecked") // It is given only the view's keys.
    @Nullable
    Coder<Object> keyCoder() {
        return view.getViewFn().getMaterialization().getUrn().equals(Materializations.MULTIMAP_MATERIALIZATION_URN)
                ? ((KvCoder<Object, ?>) view.getCoderInternal()).getKeyCoder()
                : null;
    }

    private static final class Writer implements Operator {
        private final Coder<Object> coder;
        private final Coder<BoundedWindow> windowCoder;
        private final SegmentBuffer output;
        private final int firstSegment;
        private final ByteSink window = new ByteSink();
        private final CRC32C checksum = new CRC32C();
        private long count;
        private long bytes;

        Writer(SideInput input, Attempt attempt) {
            coder = input.coder();
            windowCoder = input.windowCoder();
            output = attempt.output();
            firstSegment = attempt.firstSegment(input.exchange);
        }

        @Override
        public void process(WindowedValue<Object> element) throws IOException {
            for (BoundedWindow each : element.getWindows()) {
                window.truncate(0);
                windowCoder.encode(each, window);
                ByteSink record = output.startRecord(firstSegment + RECORDS);
                int start = record.size();
                record.writeBytes(window.array(), 0, window.size());
                coder.encode(element.getValue(), record);
                checksum.update(record.array(), start, record.size() - start);
                count++;
                bytes += record.size() - start;
                output.endRecord(record);
            }
        }

        @Override
        public void finish() throws IOException {
            ByteSink summary = output.startRecord(firstSegment + SUMMARY);
            summary.writeVarLong(count);
            summary.writeVarLong(bytes);
            summary.writeVarLong(checksum.getValue());
            output.endRecord(summary);
        }
    }
}
