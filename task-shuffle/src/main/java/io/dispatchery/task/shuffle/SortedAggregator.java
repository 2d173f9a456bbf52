package io.dispatchery.task.shuffle;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads records that are sorted by the hash of their key, and folds the values of each key into one result. */
abstract class SortedAggregator<K, R> extends PairReader<K, R> {
    private final Entries records;
    private final Keys<K> rules;
    private final Workspace workspace;

    /** The keys of one hash, of which there is rarely more than one. */
    private final List<K> keys = new ArrayList<>(1);

    private final List<R> results = new ArrayList<>(1);

    /** Which of those keys {@link #seek} has found. */
    private final BitSet sought = new BitSet();

    /** The encoding of the key that was decoded last. */
    private final ByteSink lastKey = new ByteSink();

    private long hash;
    private int position;
    private boolean more;

    SortedAggregator(Entries records, Keys<K> rules, Workspace workspace) {
        this.records = records;
        this.rules = rules;
        this.workspace = workspace;
        more = records.next();
    }

    /** The result of a key's first record, whose value is next in the source. */
    abstract R first(Entries record, ByteSource value) throws Exception;

    abstract R add(R result, Entries record, ByteSource value) throws Exception;

    /** Called when the results of earlier hashes are no longer held. */
    void forget() {}

    /** Moves to the next key that {@link #seek} has not found. */
    @Override
    public final boolean next() throws Exception {
        while (!nextOfThisHash()) {
            if (!more) {
                return false;
            }
            foldNextHash();
        }
        return true;
    }

    /** As {@link #next}, but stops before the keys of this hash, which may still be sought. */
    final boolean nextBelow(long limit) throws Exception {
        while (hash >= limit || !nextOfThisHash()) {
            if (!more || records.prefix() >= limit) {
                return false;
            }
            foldNextHash();
        }
        return true;
    }

    /** The hash of the current key. */
    final long hash() {
        return hash;
    }

    /** The result for a key, or null. It passes over all keys with lower hashes, so hashes must not fall. */
    final @Nullable R seek(long wanted, K key) throws Exception {
        while (more && records.prefix() < wanted) {
            workspace.context().checkKilled();
            more = records.next();
        }
        if (more && records.prefix() == wanted) {
            foldNextHash();
        }
        int index = hash == wanted ? indexOf(key) : -1;
        if (index < 0) {
            return null;
        }
        sought.set(index);
        return results.get(index);
    }

    private boolean nextOfThisHash() {
        position = sought.nextClearBit(position);
        return position < keys.size() && found(keys.get(position), results.get(position++));
    }

    private void foldNextHash() throws Exception {
        keys.clear();
        results.clear();
        sought.clear();
        position = 0;
        forget();
        int index = -1;
        for (hash = records.prefix(); more && records.prefix() == hash; more = records.next()) {
            workspace.context().checkKilled();
            ByteSource source = records.open();
            if (index >= 0 && startsWithLastKey()) {
                source.take(lastKey.size());
            } else {
                K key = workspace.read(source);
                lastKey.truncate(0);
                lastKey.write(records.bytes(), records.offset(), source.position() - records.offset());
                index = indexOf(key);
                if (index < 0) {
                    index = keys.size();
                    keys.add(key);
                    results.add(first(records, source));
                    continue;
                }
            }
            results.set(index, add(results.get(index), records, source));
        }
    }

    /** An encoding knows its own end, so a record that starts with these bytes has that key. */
    private boolean startsWithLastKey() {
        int length = lastKey.size();
        int from = records.offset();
        return length <= records.length()
                && Arrays.equals(lastKey.array(), 0, length, records.bytes(), from, from + length);
    }

    private int indexOf(K key) {
        int index = keys.size() - 1;
        while (index >= 0 && !rules.equal(keys.get(index), key)) {
            index--;
        }
        return index;
    }
}
