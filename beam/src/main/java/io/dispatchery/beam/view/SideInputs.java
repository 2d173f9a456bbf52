package io.dispatchery.beam.view;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.beam.shuffle.Encodings;
import io.dispatchery.beam.task.Attempt;
import io.dispatchery.task.shuffle.spill.Entries;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.runners.core.SideInputReader;
import org.apache.beam.sdk.transforms.Materializations;
import org.apache.beam.sdk.transforms.ViewFn;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.apache.beam.sdk.util.UserCodeException;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.jspecify.annotations.Nullable;

/** The side inputs of one step in one attempt. Each is fetched when it is first used. */
@SuppressWarnings("deprecation") // Beam marks what only runners may ask of a view.
public final class SideInputs implements SideInputReader {
    /** The decoded side inputs of a step may take this part of the heap. */
    private static final int HEAP_PART = 8;
    /** A guess at the heap that an element takes, beside a multiple of its encoding. */
    private static final int BYTES_PER_ELEMENT = 160;

    private static final int REMEMBERED_WINDOWS = 1_000;

    private final Attempt attempt;
    private final Map<TupleTag<?>, Reader> readers = new HashMap<>();

    public SideInputs(List<SideInput> inputs, Attempt attempt) {
        this.attempt = attempt;
        inputs.forEach(input -> readers.put(input.view().getTagInternal(), new Reader(input)));
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // The view's function made the value, which may be null.
    public <T> T get(PCollectionView<T> view, BoundedWindow window) {
        Reader reader = readers.get(view.getTagInternal());
        if (reader == null) {
            throw new IllegalArgumentException(
                    "the view " + view + " is no side input of this transform; name it in withSideInputs");
        }
        return (T) reader.get(window);
    }

    @Override
    public <T> boolean contains(PCollectionView<T> view) {
        return readers.containsKey(view.getTagInternal());
    }

    @Override
    public boolean isEmpty() {
        return readers.isEmpty();
    }

    private ViewStore open(SideInput input) throws Exception {
        // A side input that is lost may come out different, so the summaries are a part of the key.
        ByteSink key = new ByteSink();
        key.writeVarLong(input.exchange().id());
        long guess = 0;
        for (Entries summaries = attempt.read(input.exchange(), SideInput.SUMMARY); summaries.next(); ) {
            key.write(summaries.bytes(), summaries.offset(), summaries.length());
            ByteSource summary = summaries.open();
            guess += BYTES_PER_ELEMENT * summary.readVarLong() + 4 * summary.readVarLong();
        }
        boolean fits = guess <= Runtime.getRuntime().maxMemory() / HEAP_PART / readers.size();
        return attempt.shared().get(ByteBuffer.wrap(key.toByteArray()), ViewStore.class, () -> {
            Entries records = attempt.read(input.exchange(), SideInput.RECORDS);
            return fits ? new HeapStore(input, records) : new FileStore(input, records, attempt);
        });
    }

    private final class Reader {
        private final SideInput input;
        private final Map<BoundedWindow, @Nullable Object> values = new HashMap<>();
        private @Nullable ViewStore store;

        Reader(SideInput input) {
            this.input = input;
        }

        @Nullable
        Object get(BoundedWindow window) {
            Object value = values.get(window);
            if (value == null && !values.containsKey(window)) {
                if (values.size() == REMEMBERED_WINDOWS) {
                    values.clear();
                }
                value = make(window);
                values.put(window, value);
            }
            return value;
        }

        @SuppressWarnings("unchecked") // The function gets the materialization that it names.
        private @Nullable Object make(BoundedWindow window) {
            try {
                store = store != null ? store : open(input);
            } catch (Exception e) {
                throw UserCodeException.wrap(e);
            }
            ByteSink encoded = new ByteSink();
            Encodings.encode(input.windowCoder(), window, encoded);
            ByteBuffer key = ByteBuffer.wrap(encoded.toByteArray());
            ViewFn<Object, ?> function = (ViewFn<Object, ?>) input.view().getViewFn();
            if (input.keyCoder() != null) {
                return function.apply(store.multimap(key));
            }
            List<Object> elements = store.values(key);
            return function.apply((Materializations.IterableView<Object>) () -> elements);
        }
    }
}
