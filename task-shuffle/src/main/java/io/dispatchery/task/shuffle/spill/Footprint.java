package io.dispatchery.task.shuffle.spill;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.api.task.PermanentFailureException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Estimates the heap that a value takes, from all its fields and elements. */
public final class Footprint {
    private static final int HEADER = Layout.HEADER;
    private static final long UNKNOWN = -1;

    /** A collection or an array of this size is long: it is counted once, however many parts of a value share it. */
    private static final int LONG = 16;

    private static final int LONG_BYTES = 1 << 10;

    /** How many objects that refer to others a value may have, and again each element of a long collection. */
    private static final int MAX_LINKS = 2_000;

    private static final int MAX_DEPTH = 100;

    /** Encoding this many bytes takes about as long as looking at one object. */
    private static final int BYTES_PER_STEP = 16;

    private final long heap = Runtime.getRuntime().maxMemory();
    private final Workspace workspace;
    private final Set<Class<?>> linked = new HashSet<>();
    private @Nullable Map<Class<?>, Layout> layouts;

    // These describe the value that is being measured.
    /** The long parts, each with the step at which it was met. */
    private @Nullable IdentityHashMap<Object, Long> counted;

    private long steps;
    private int links;
    private int openStorages;
    private boolean tangled;

    public Footprint(Workspace workspace) {
        this.workspace = workspace;
    }

    public long of(@Nullable Object value) {
        steps = 0;
        links = 0;
        openStorages = 0;
        tangled = false;
        long bytes = visit(value, 0);
        counted = null;
        // A long chain or a cycle: the serializer knows its end, and links take more room on the heap than encoded.
        return tangled ? 8 * encodedSize(value) : bytes;
    }

    /** What the last estimate cost, in about the number of objects that it looked at. */
    public long steps() {
        return steps;
    }

    /** The last element of a list or a deque, or of the longest one in the value's fields. It is null if there is none. */
    public @Nullable Object lastElementOf(@Nullable Object value) {
        if (value == null || value instanceof Map) {
            return null;
        }
        Object longest = value;
        if (!(value instanceof Collection) && layoutOf(value).readable()) {
            int most = 0;
            for (Field reference : layoutOf(value).references()) {
                if (read(reference, value) instanceof Collection<?> collection && collection.size() > most) {
                    longest = collection;
                    most = collection.size();
                }
            }
        }
        if (longest instanceof RandomAccess && longest instanceof List<?> list) {
            return list.isEmpty() ? null : list.get(list.size() - 1);
        }
        return longest instanceof Deque<?> deque ? deque.peekLast() : null;
    }

    /** The footprint of what one key's values add up to, which cannot be spilled in parts and so must fit the heap. */
    public long ofResult(@Nullable Object result) {
        long bytes = of(result);
        if (bytes > heap / 3) {
            throw new PermanentFailureException("the result for one key, a "
                    + requireNonNull(result).getClass().getName() + ", has grown to about " + (bytes >> 20)
                    + " MiB, which is too much for this executor's heap; raise " + StandardSettings.MEMORY.key()
                    + ", or use groupByKey, whose groups may be larger than memory");
        }
        return bytes;
    }

    private long visit(@Nullable Object value, int depth) {
        steps++;
        if (value == null || value instanceof Enum) {
            return 0;
        } else if (value instanceof String text) {
            return once(text, 40 + 2L * text.length());
        } else if (value instanceof Long || value instanceof Integer || value instanceof Double) {
            return HEADER + Long.BYTES;
        } else if (value instanceof byte[] bytes) {
            return once(bytes, HEADER + (long) bytes.length);
        } else if (value instanceof StringBuilder || value instanceof StringBuffer) {
            return once(value, 40 + 2L * ((CharSequence) value).length());
        } else if (value.getClass().isArray() && !(value instanceof Object[])) {
            return once(value, HEADER + (long) Long.BYTES * Array.getLength(value));
        }
        tangled |= ++links > MAX_LINKS || depth > MAX_DEPTH;
        return tangled ? 0 : parts(value, depth + 1);
    }

    private long parts(Object value, int depth) {
        if (value instanceof Object[] array) {
            return isRepeated(array, array.length) ? 0 : elements(Arrays.asList(array), 8, depth);
        } else if (value instanceof Collection<?> collection) {
            if (isRepeated(collection, collection.size())) {
                return 0;
            }
            long stored = collection.size() >= LONG ? storage(collection, depth) : UNKNOWN;
            return stored != UNKNOWN
                    ? stored
                    : elements(collection, collection instanceof RandomAccess ? 8 : 48, depth);
        } else if (value instanceof Map<?, ?> map) {
            return isRepeated(map, map.size())
                    ? 0
                    : elements(map.keySet(), 48, depth) + elements(map.values(), 0, depth);
        }
        return fields(value, depth);
    }

    /**
     * What the fields of a library's collection hold, which is far less than its elements if it is a multiset, a range or
     * a collection of primitives. It is unknown for the JDK's collections, and for those that are made of linked nodes.
     */
    private long storage(Collection<?> collection, int depth) {
        Class<?> type = collection.getClass();
        if (type.getClassLoader() == null || !layoutOf(collection).readable() || linked.contains(type)) {
            return UNKNOWN;
        }
        long stepsBefore = steps;
        int linksBefore = links;
        // Its views refer back to it.
        counted().put(collection, steps);
        openStorages++;
        long bytes = fields(collection, depth);
        openStorages--;
        if (!tangled) {
            return bytes;
        }
        linked.add(type);
        counted().values().removeIf(step -> step > stepsBefore);
        links = linksBefore;
        tangled = false;
        return UNKNOWN;
    }

    private long once(Object value, long bytes) {
        return bytes >= LONG_BYTES && isCounted(value) ? 0 : bytes;
    }

    private boolean isRepeated(Object container, int size) {
        return size >= LONG && isCounted(container);
    }

    private boolean isCounted(Object part) {
        if (steps == 1) {
            // This is the value itself, which is the usual case and needs no table.
            return false;
        }
        return counted().putIfAbsent(part, steps) != null;
    }

    private IdentityHashMap<Object, Long> counted() {
        if (counted == null) {
            counted = new IdentityHashMap<>();
        }
        return counted;
    }

    private long elements(Collection<?> collection, int overhead, int depth) {
        int size = collection.size();
        int linksBefore = links;
        long bytes = 3 * HEADER;
        boolean mayBeMultiset = linked.contains(collection.getClass());
        Object previous = collection;
        for (Iterator<?> elements = collection.iterator(); !tangled && elements.hasNext(); ) {
            Object element = elements.next();
            if (mayBeMultiset && element == previous) {
                steps++;
                continue;
            }
            previous = element;
            bytes += overhead + visit(element, depth);
            // More than the heap can hold means that the elements share their parts.
            tangled |= bytes / 4 > heap;
            links = size >= LONG ? linksBefore : links;
        }
        return bytes;
    }

    private long fields(Object value, int depth) {
        Layout layout = layoutOf(value);
        if (!layout.readable()) {
            // A node that extends a class of the JDK would be encoded together with all that it links to.
            tangled |= openStorages > 0 && value.getClass().getClassLoader() != null;
            return tangled ? 0 : layout.shallowBytes() + 2 * encodedSize(value);
        }
        long bytes = layout.shallowBytes();
        for (Field reference : layout.references()) {
            bytes += visit(read(reference, value), depth);
        }
        return bytes;
    }

    private Layout layoutOf(Object value) {
        if (layouts == null) {
            layouts = new HashMap<>();
        }
        return layouts.computeIfAbsent(value.getClass(), Layout::of);
    }

    private static @Nullable Object read(Field reference, Object owner) {
        try {
            return reference.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(reference + " was made accessible", e);
        }
    }

    private long encodedSize(@Nullable Object value) {
        ByteSink sink = new ByteSink();
        try {
            workspace.write(value, sink);
        } catch (DispatcheryException e) {
            // What cannot travel alone may be a part that its owner leaves out, such as a transient field.
            return HEADER;
        }
        steps += sink.size() / BYTES_PER_STEP;
        return sink.size();
    }
}
