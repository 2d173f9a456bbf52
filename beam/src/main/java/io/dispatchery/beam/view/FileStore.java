package io.dispatchery.beam.view;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.beam.shuffle.Encodings;
import io.dispatchery.beam.task.Attempt;
import io.dispatchery.task.shuffle.spill.Entries;
import io.dispatchery.task.shuffle.spill.Sorter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.beam.runners.core.InMemoryMultimapSideInputView;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.Materializations;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.collect.Iterators;
import org.jspecify.annotations.Nullable;

/**
 * A side input in a file, sorted by window and then by the hash code of the key, so that a lookup reads about one page. A record's
 * prefix has the number of its window above that hash code.
 */
final class FileStore implements ViewStore {
    private static final long HASH_BITS = 0xFFFFFFFFL;

    private final Coder<Object> coder;
    private final @Nullable Coder<Object> keyCoder;
    private final @Nullable KeyIdentity identities;
    private final Map<ByteBuffer, Long> firstPrefixes = new HashMap<>();
    private final SortedFile file;

    FileStore(SideInput input, Entries records, Attempt attempt) throws IOException {
        coder = input.coder();
        keyCoder = input.keyCoder();
        identities = keyCoder == null ? null : new KeyIdentity(keyCoder);
        Sorter sorter = new Sorter(attempt.workspace(), null);
        while (records.next()) {
            ByteSource record = records.open();
            long prefix = firstPrefixes.computeIfAbsent(
                    ViewStore.readWindow(record), absent -> (long) firstPrefixes.size() << Integer.SIZE);
            int start = record.position();
            prefix |= keyCoder == null ? 0 : hash(identity(Encodings.decode(keyCoder, record)));
            sorter.add(prefix, records.bytes(), start, records.offset() + records.length() - start);
        }
        file = new SortedFile(sorter.sorted(), attempt.shared().newFile());
        sorter.release();
    }

    @Override
    public List<Object> values(ByteBuffer window) {
        Long prefix = firstPrefixes.get(window);
        if (prefix == null) {
            return List.of();
        }
        long first = file.countBelow(prefix);
        int size = Math.toIntExact(file.countBelow(prefix + HASH_BITS + 1) - first);
        return new AbstractList<>() {
            @Override
            public int size() {
                return size;
            }

            @Override
            public Object get(int index) {
                return Encodings.decode(coder, file.get(first + Objects.checkIndex(index, size)));
            }

            @Override
            public Iterator<Object> iterator() {
                return Iterators.transform(
                        file.range(prefix, prefix + HASH_BITS), record -> Encodings.decode(coder, record));
            }
        };
    }

    @Override
    public Materializations.MultimapView<Object, Object> multimap(ByteBuffer window) {
        Long prefix = firstPrefixes.get(window);
        return prefix == null ? InMemoryMultimapSideInputView.empty() : new Multimap(prefix);
    }

    private @Nullable Object identity(Object key) {
        return requireNonNull(identities).of(key);
    }

    private static long hash(@Nullable Object identity) {
        return Objects.hashCode(identity) & HASH_BITS;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private final class Multimap implements Materializations.MultimapView<Object, Object> {
        private final long firstPrefix;

        Multimap(long firstPrefix) {
            this.firstPrefix = firstPrefix;
        }

        @Override
        public Iterable<Object> get() {
            return () -> {
                // Equal keys have one hash code, and so lie together.
                Set<Object> seen = new HashSet<>();
                return Iterators.filter(
                        Iterators.transform(
                                file.range(firstPrefix, firstPrefix + HASH_BITS),
                                record -> Encodings.decode(requireNonNull(keyCoder), record)),
                        key -> {
                            Object identity = identity(key);
                            if (!seen.isEmpty() && hash(seen.iterator().next()) != hash(identity)) {
                                seen.clear();
                            }
                            return seen.add(identity);
                        });
            };
        }

        @Override
        public Iterable<Object> get(Object key) {
            Object identity = identity(key);
            long prefix = firstPrefix | hash(identity);
            return () -> Iterators.transform(
                    Iterators.filter(
                            Iterators.transform(
                                    file.range(prefix, prefix), record -> (KV<?, ?>) Encodings.decode(coder, record)),
                            pair -> Objects.equals(identity, identity(pair.getKey()))),
                    KV::getValue);
        }
    }
}
