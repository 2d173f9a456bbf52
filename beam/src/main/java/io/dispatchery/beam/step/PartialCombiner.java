package io.dispatchery.beam.step;

import io.dispatchery.beam.task.Attempt;
import io.dispatchery.beam.task.Operator;
import io.dispatchery.beam.task.Receiver;
import io.dispatchery.beam.view.SideInputs;
import io.dispatchery.task.shuffle.spill.Footprint;
import io.dispatchery.task.shuffle.spill.Reservation;
import io.dispatchery.task.shuffle.spill.ResultSizes;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.runners.core.GlobalCombineFnRunner;
import org.apache.beam.runners.core.GlobalCombineFnRunners;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.transforms.windowing.TimestampCombiner;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowedValue;
import org.apache.beam.sdk.values.WindowedValues;
import org.joda.time.Instant;

/** Keeps an accumulator for each key and window, and passes them all on whenever they outgrow their memory. */
final class PartialCombiner implements Operator {
    private static final int BYTES_PER_ENTRY = 120;

    /** Usually less than an attempt's share, so that what is combined does not depend on the executor's load. */
    private final long budget = Runtime.getRuntime().maxMemory() / 16;

    private final Coder<Object> keyCoder;
    private final boolean keepsLatest;
    private final Attempt attempt;
    private final Receiver output;
    private final GlobalCombineFnRunner<Object, Object, Object> runner;
    private final SideInputs views;
    private final Reservation memory;
    private final Footprint footprint;

    private Map<Object, Entry> table = new LinkedHashMap<>();
    private ResultSizes sizes;
    private long keyBytes;

    private record WindowedKey(Object key, BoundedWindow window) {}

    private static final class Entry {
        private final Object key;
        private final List<BoundedWindow> window;
        private Object accumulator;
        private Instant timestamp;
        private long sizeNote;

        Entry(Object key, List<BoundedWindow> window, Object accumulator, Instant timestamp) {
            this.key = key;
            this.window = window;
            this.accumulator = accumulator;
            this.timestamp = timestamp;
        }
    }

    PartialCombiner(Combining combining, Attempt attempt, Receiver output) {
        this.attempt = attempt;
        this.output = output;
        keyCoder = combining.keyCoder();
        keepsLatest = combining.timestamps() == TimestampCombiner.LATEST;
        runner = GlobalCombineFnRunners.create(combining.fn());
        views = new SideInputs(combining.sideInputs(), attempt);
        memory = new Reservation(attempt.context());
        footprint = new Footprint(attempt.workspace());
        sizes = new ResultSizes(footprint);
    }

    @Override
    public void process(WindowedValue<Object> element) throws IOException {
        KV<?, ?> pair = (KV<?, ?>) element.getValue();
        Object identity = keyCoder.structuralValue(pair.getKey());
        for (BoundedWindow window : element.getWindows()) {
            Object slot = window instanceof GlobalWindow ? identity : new WindowedKey(identity, window);
            Entry entry = table.get(slot);
            if (entry == null) {
                table.put(slot, start(pair, window, element.getTimestamp()));
                keyBytes += BYTES_PER_ENTRY + footprint.of(identity) * (identity == pair.getKey() ? 1 : 4);
            } else {
                add(entry, pair.getValue(), element.getTimestamp());
            }
        }
        long bytes = keyBytes + sizes.bytes();
        if (bytes > budget || !attempt.output().makeRoom(memory, bytes)) {
            finish();
        }
    }

    private Entry start(KV<?, ?> pair, BoundedWindow window, Instant timestamp) {
        List<BoundedWindow> windows = List.of(window);
        Object empty = runner.createAccumulator(attempt.options(), views, windows);
        Object accumulator = runner.addInput(empty, pair.getValue(), attempt.options(), views, windows);
        Entry entry = new Entry(pair.getKey(), windows, accumulator, timestamp);
        entry.sizeNote = sizes.added(accumulator);
        return entry;
    }

    private void add(Entry entry, Object value, Instant timestamp) {
        Object accumulator = runner.addInput(entry.accumulator, value, attempt.options(), views, entry.window);
        entry.accumulator = accumulator;
        entry.sizeNote = sizes.updated(entry.sizeNote, accumulator, value);
        if (keepsLatest
                ? timestamp.getMillis() > entry.timestamp.getMillis()
                : timestamp.getMillis() < entry.timestamp.getMillis()) {
            entry.timestamp = timestamp;
        }
    }

    @Override
    public void finish() {
        for (Entry entry : table.values()) {
            Object accumulator = runner.compact(entry.accumulator, attempt.options(), views, entry.window);
            output.accept(WindowedValues.of(
                    KV.of(entry.key, accumulator), entry.timestamp, entry.window, PaneInfo.NO_FIRING));
        }
        table = new LinkedHashMap<>();
        sizes = new ResultSizes(footprint);
        keyBytes = 0;
        memory.release();
    }
}
