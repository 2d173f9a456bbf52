package io.dispatchery.beam.view;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.beam.shuffle.Encodings;
import io.dispatchery.task.shuffle.spill.Entries;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.runners.core.InMemoryMultimapSideInputView;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.transforms.Materializations;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** A side input as decoded objects. */
final class HeapStore implements ViewStore {
    private final Map<ByteBuffer, List<Object>> values = new HashMap<>();
    private final Map<ByteBuffer, Multimap> multimaps = new HashMap<>();

    HeapStore(SideInput input, Entries records) {
        Coder<Object> coder = input.coder();
        Coder<Object> keyCoder = input.keyCoder();
        KeyIdentity identity = keyCoder == null ? null : new KeyIdentity(keyCoder);
        while (records.next()) {
            ByteSource record = records.open();
            ByteBuffer window = ViewStore.readWindow(record);
            Object element = Encodings.decode(coder, record);
            if (identity == null) {
                values.computeIfAbsent(window, absent -> new ArrayList<>()).add(element);
            } else {
                multimaps
                        .computeIfAbsent(window, absent -> new Multimap(identity))
                        .add((KV<?, ?>) element);
            }
        }
    }

    @Override
    public List<Object> values(ByteBuffer window) {
        return Collections.unmodifiableList(values.getOrDefault(window, List.of()));
    }

    @Override
    public Materializations.MultimapView<Object, Object> multimap(ByteBuffer window) {
        Multimap found = multimaps.get(window);
        return found != null ? found : InMemoryMultimapSideInputView.empty();
    }

    @Override
    public void close() {}

    private static final class Multimap implements Materializations.MultimapView<Object, Object> {
        private final KeyIdentity identity;
        private final List<Object> keys = new ArrayList<>();
        private final Map<@Nullable Object, List<Object>> values = new HashMap<>();

        Multimap(KeyIdentity identity) {
            this.identity = identity;
        }

        void add(KV<?, ?> pair) {
            List<Object> ofKey = values.computeIfAbsent(identity.of(pair.getKey()), absent -> new ArrayList<>(1));
            if (ofKey.isEmpty()) {
                keys.add(pair.getKey());
            }
            ofKey.add(pair.getValue());
        }

        @Override
        public Iterable<Object> get() {
            return Collections.unmodifiableList(keys);
        }

        @Override
        public Iterable<Object> get(Object key) {
            return Collections.unmodifiableList(values.getOrDefault(identity.of(key), List.of()));
        }
    }
}
