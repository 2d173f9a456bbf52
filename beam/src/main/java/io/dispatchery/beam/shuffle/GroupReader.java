package io.dispatchery.beam.shuffle;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.beam.task.Attempt;
import io.dispatchery.beam.task.Receiver;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.Group;
import io.dispatchery.task.shuffle.spill.Groups;
import io.dispatchery.task.shuffle.spill.Sorter;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.transforms.windowing.PaneInfo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.WindowedValues;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Makes the groups of one partition of a {@link Grouping}, by sorting its records by the hashes of their keys. */
final class GroupReader {
    private final Grouping grouping;
    private final Attempt attempt;
    private final Receiver output;
    private final Workspace workspace;
    private final Groups groups;
    private final Coder<BoundedWindow> windowCoder;
    private final boolean merging;
    private final boolean timestamps;

    // The keys that have the current hash. There is nearly always only one.
    private @Nullable Key first;
    private final Map<ByteBuffer, Key> others = new LinkedHashMap<>();

    GroupReader(Grouping grouping, Attempt attempt, Receiver output) {
        this.grouping = grouping;
        this.attempt = attempt;
        this.output = output;
        workspace = new Workspace(attempt.context(), grouping.serializer());
        groups = new Groups(workspace);
        windowCoder = grouping.windowCoder();
        merging = grouping.windowing().needsMerge();
        timestamps = grouping.hasTimestamps();
    }

    void read() throws Exception {
        Entries records = sortedByHash();
        long hash = 0;
        while (records.next()) {
            if (records.prefix() != hash) {
                emitKeys();
                hash = records.prefix();
            }
            ByteSource record = records.open();
            int length = record.readCount();
            int start = record.take(length);
            keyOf(records.bytes(), start, start + length).add(record, records.offset() + records.length());
        }
        emitKeys();
    }

    private Key keyOf(byte[] bytes, int from, int to) {
        if (first == null) {
            first = newKey(Arrays.copyOfRange(bytes, from, to));
        } else if (!Arrays.equals(first.bytes, 0, first.bytes.length, bytes, from, to)) {
            byte[] copy = Arrays.copyOfRange(bytes, from, to);
            return others.computeIfAbsent(ByteBuffer.wrap(copy), absent -> newKey(copy));
        }
        return first;
    }

    private Key newKey(byte[] bytes) {
        return merging ? new MergingKey(bytes) : new KeyInWindow(bytes);
    }

    private void emitKeys() throws Exception {
        if (first != null) {
            first.emit();
            first = null;
        }
        if (!others.isEmpty()) {
            for (Key key : others.values()) {
                key.emit();
            }
            others.clear();
        }
        groups.handOver();
    }

    private Entries sortedByHash() throws IOException {
        Entries records = attempt.read(grouping.exchange(), attempt.context().partition());
        Sorter byTime = new Sorter(workspace, null);
        if (grouping.values() == Grouping.Values.WINDOWED_BY_TIME) {
            // The later sorts are stable, so this order lasts.
            while (records.next()) {
                ByteSource record = records.open();
                record.take(record.readCount());
                if (merging) {
                    Encodings.decode(windowCoder, record);
                }
                byTime.add(record.readLong(), records.bytes(), records.offset(), records.length());
            }
            records = byTime.sorted();
        }
        Sorter byHash = new Sorter(workspace, null);
        while (records.next()) {
            ByteSource record = records.open();
            int length = record.readCount();
            long hash = Encodings.hash(records.bytes(), record.take(length), length);
            byHash.add(hash, records.bytes(), records.offset(), records.length());
        }
        byTime.release();
        return byHash.sorted();
    }

    /** The records of one encoded key. */
    private abstract static class Key {
        final byte[] bytes;

        Key(byte[] bytes) {
            this.bytes = bytes;
        }

        abstract void add(ByteSource record, int end) throws Exception;

        abstract void emit() throws Exception;
    }

    /** Where windows do not merge, the encoded key ends with its window, so all its records make one pane. */
    private final class KeyInWindow extends Key {
        private final Pane pane = new Pane();

        KeyInWindow(byte[] bytes) {
            super(bytes);
        }

        @Override
        void add(ByteSource record, int end) throws IOException {
            pane.add(record, end);
        }

        @Override
        void emit() {
            ByteSource source = new ByteSource(bytes);
            Object key = Encodings.decode(grouping.coder().getKeyCoder(), source);
            pane.emit(key, Encodings.decode(windowCoder, source));
        }
    }

    /** Where windows merge, each record has its own window, and the key has a pane for each merged one. */
    private final class MergingKey extends Key {
        private final WindowMerger unmerged = new WindowMerger(grouping, workspace, groups);

        MergingKey(byte[] bytes) {
            super(bytes);
        }

        @Override
        void add(ByteSource record, int end) throws Exception {
            unmerged.add(record, end);
        }

        @Override
        void emit() throws Exception {
            Object key = Encodings.decode(grouping.coder().getKeyCoder(), new ByteSource(bytes));
            Entries records = unmerged.sortedByWindow();
            for (boolean more = records.next(); more; ) {
                long window = records.prefix();
                Pane merged = new Pane();
                do {
                    merged.add(records.open(), records.offset() + records.length());
                    more = records.next();
                } while (more && records.prefix() == window);
                merged.emit(key, unmerged.window(window));
                groups.handOver();
            }
            unmerged.release();
        }
    }

    /** The values of one key and window. */
    private final class Pane {
        private final Group values = groups.create();
        private long earliest = Long.MAX_VALUE;
        private long latest = Long.MIN_VALUE;

        void add(ByteSource record, int end) throws IOException {
            if (timestamps) {
                long timestamp = record.readLong();
                earliest = Math.min(earliest, timestamp);
                latest = Math.max(latest, timestamp);
            }
            values.add(record.array(), record.position(), end - record.position());
        }

        void emit(Object key, BoundedWindow window) {
            Instant timestamp = switch (grouping.windowing().getTimestampCombiner()) {
                case EARLIEST -> Instant.ofEpochMilli(earliest);
                case LATEST -> Instant.ofEpochMilli(latest);
                case END_OF_WINDOW -> window.maxTimestamp();
            };
            List<Object> list = values.pages() == 1 ? values.toList() : values.toPagedList();
            output.accept(WindowedValues.of(KV.of(key, list), timestamp, window, PaneInfo.ON_TIME_AND_ONLY_FIRING));
        }
    }
}
