package io.dispatchery.beam.shuffle;

import io.dispatchery.beam.task.Exchange;
import io.dispatchery.beam.task.Root;
import io.dispatchery.beam.task.Step;
import java.io.Serializable;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowingStrategy;

/**
 * Groups pairs by their encoded keys and their windows. Each group is one element, in the only pane of its window.
 *
 * <p>A record has the length of its key, the key, the window, the timestamp if anything depends on it, and the value. The window
 * counts as a part of the key, unless it has yet to be merged.
 *
 * @param values what a group has for each pair
 */
public record Grouping(
        Exchange exchange,
        KvCoder<Object, Object> coder,
        WindowingStrategy<Object, BoundedWindow> windowing,
        Values values)
        implements Serializable {

    public enum Values {
        /** Its value. */
        PLAIN,
        /** Its value as a {@link WindowedValue}. */
        WINDOWED,
        /** The same, in the order of their timestamps. */
        WINDOWED_BY_TIME
    }

    public Step writer() {
        return (attempt, outputs) -> new GroupWriter(this, attempt);
    }

    public Root reader() {
        return (attempt, output) -> new GroupReader(this, attempt, output).read();
    }

    Coder<BoundedWindow> windowCoder() {
        return windowing.getWindowFn().windowCoder();
    }

    boolean hasTimestamps() {
        return values == Values.WINDOWED_BY_TIME
                || !windowing.getTimestampCombiner().dependsOnlyOnWindow();
    }

    @SuppressWarnings("unchecked") // The writer gives it windowed values in that case.
    CoderSerializer serializer() {
        Coder<?> ofValues =
                values == Values.PLAIN ? coder.getValueCoder() : new ElementCoder(coder.getValueCoder(), windowCoder());
        return new CoderSerializer((Coder<Object>) ofValues);
    }
}
