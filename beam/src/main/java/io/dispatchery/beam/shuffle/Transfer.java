package io.dispatchery.beam.shuffle;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.beam.task.Attempt;
import io.dispatchery.beam.task.Exchange;
import io.dispatchery.beam.task.Operator;
import io.dispatchery.beam.task.Root;
import io.dispatchery.beam.task.Step;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.SegmentBuffer;
import java.io.IOException;
import java.io.Serializable;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowedValue;
import org.jspecify.annotations.Nullable;

/**
 * Takes elements to another stage as they are.
 *
 * @param keyCoder the elements are pairs, and those of one key go to one segment; if it is null, they go to the segments in turn
 */
public record Transfer(
        Exchange exchange, ElementCoder coder, @Nullable Coder<Object> keyCoder) implements Serializable {

    public Step writer() {
        return (attempt, outputs) -> new Writer(this, attempt);
    }

    /** Reads a partition's own segment, or the only one. */
    public Root reader() {
        return (attempt, output) -> {
            int segment = exchange.segments() == 1 ? 0 : attempt.context().partition();
            for (Entries records = attempt.read(exchange, segment); records.next(); ) {
                output.accept(Encodings.decode(coder, records.open()));
            }
        };
    }

    /** Makes the records of the only segment the attempt's result, for the driver to keep. */
    public Root collector() {
        return (attempt, output) -> {
            ByteSink all = new ByteSink();
            for (Entries records = attempt.read(exchange, 0); records.next(); ) {
                all.writeBytes(records.bytes(), records.offset(), records.length());
                attempt.context().checkResultSize(all.size());
            }
            attempt.setResult(all.toByteArray());
        };
    }

    private static final class Writer implements Operator {
        private final Transfer transfer;
        private final SegmentBuffer output;
        private final int firstSegment;
        private final ByteSink key = new ByteSink();
        private int turn;

        Writer(Transfer transfer, Attempt attempt) {
            this.transfer = transfer;
            output = attempt.output();
            firstSegment = attempt.firstSegment(transfer.exchange);
            turn = attempt.context().partition();
        }

        @Override
        public void process(WindowedValue<Object> element) throws IOException {
            ByteSink record = output.startRecord(firstSegment + segmentOf(element.getValue()));
            transfer.coder.encode(element, record);
            output.endRecord(record);
        }

        private int segmentOf(Object value) {
            int segments = transfer.exchange.segments();
            if (transfer.keyCoder == null) {
                turn = (turn + 1) % segments;
                return turn;
            }
            key.truncate(0);
            Encodings.encode(transfer.keyCoder, ((KV<?, ?>) value).getKey(), key);
            return Encodings.partitionOf(key, segments);
        }
    }
}
