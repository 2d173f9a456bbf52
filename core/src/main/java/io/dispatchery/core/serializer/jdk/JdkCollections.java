package io.dispatchery.core.serializer.jdk;

import static io.dispatchery.core.serializer.jdk.JdkShape.holder;
import static io.dispatchery.core.serializer.jdk.JdkShape.mutable;
import static io.dispatchery.core.serializer.jdk.JdkShape.parts;

import io.dispatchery.core.serializer.graph.Classes;
import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.Refusal;
import io.dispatchery.core.serializer.graph.Shape;
import java.io.Serializable;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The shapes of the JDK's unmodifiable collections, of optionals and of views. A view arrives as a copy of what it showed. */
@SuppressWarnings("NullAway") // Parts may be null, which NullAway cannot follow through generic functions.
final class JdkCollections {
    private JdkCollections() {}

    static Shape named(String name, Descriptor descriptor) {
        return switch (name) {
            case "List.of" ->
                JdkShape.<List<Object>>frozen(name, descriptor, JdkCollections::splitList, JdkCollections::joinList);
            case "Set.of" ->
                JdkShape.<Collection<Object>>frozen(
                        name, descriptor, set -> StableOrder.of(set).toArray(), parts -> Set.of(parts));
            case "Map.of" ->
                JdkShape.<Map<Object, Object>>frozen(
                        name,
                        descriptor,
                        map -> splitMap(StableOrder.of(map)),
                        parts -> Map.copyOf(fill(new HashMap<>(), parts)));
            case "java.util.Collections$EmptyList" ->
                JdkShape.<Collection<Object>>frozen(
                        name, descriptor, JdkCollections::splitAll, parts -> Collections.emptyList());
            case "java.util.Collections$SingletonList" ->
                JdkShape.<Collection<Object>>holder(
                        name, descriptor, JdkCollections::splitAll, parts -> Collections.singletonList(parts[0]));
            // Its readObject reports it as an array of its length, which would pass for a damaged length.
            case "java.util.Collections$CopiesList" ->
                holder(
                        name,
                        descriptor,
                        (List<Object> list) -> parts(list.size(), list.isEmpty() ? null : list.get(0)),
                        parts -> Collections.nCopies((int) parts[0], parts[1]));
            case "java.util.Optional" ->
                holder(
                        name,
                        descriptor,
                        (Optional<Object> it) -> parts(it.orElse(null)),
                        parts -> Optional.ofNullable(parts[0]));
            case "Set" ->
                JdkShape.<Set<Object>>mutable(
                        name,
                        descriptor,
                        JdkCollections::splitSetView,
                        parts -> new LinkedHashSet<>(Arrays.asList(parts)));
            case "SortedSet" ->
                JdkShape.<SortedSet<Object>>mutable(
                        name, descriptor, JdkCollections::splitSortedSet, JdkCollections::joinSortedSet);
            case "Map" ->
                JdkShape.<Map<Object, Object>>mutable(
                        name, descriptor, map -> splitMap(map.entrySet()), parts -> fill(new LinkedHashMap<>(), parts));
            case "Map.Entry" ->
                mutable(
                        name,
                        descriptor,
                        (Map.Entry<Object, Object> entry) -> parts(entry.getKey(), entry.getValue()),
                        parts -> new SimpleImmutableEntry<>(parts[0], parts[1]));
            default -> throw new IllegalArgumentException("no collection has the name " + name);
        };
    }

    private static Object[] splitAll(Collection<Object> items) {
        return items.toArray();
    }

    private static Object[] withLast(Collection<?> items, @Nullable Object last) {
        Object[] parts = items.toArray(new Object[items.size() + 1]);
        parts[parts.length - 1] = last;
        return parts;
    }

    /** The last part says whether the list is one from {@code Stream.toList}, which tolerates null. */
    private static Object[] splitList(List<Object> list) {
        boolean tolerant = false;
        for (int i = 0; i < list.size() && !tolerant; i++) {
            tolerant = list.get(i) == null;
        }
        return withLast(list, tolerant || isCopied(list));
    }

    @SuppressWarnings("ReferenceEquality") // copyOf returns its argument exactly when that rejects null.
    private static boolean isCopied(List<Object> list) {
        return List.copyOf(list) != list;
    }

    private static List<Object> joinList(Object[] parts) {
        int size = parts.length - 1;
        return (boolean) parts[size] ? Arrays.stream(parts, 0, size).toList() : List.of(Arrays.copyOf(parts, size));
    }

    private static Object[] splitMap(Collection<Map.Entry<Object, Object>> entries) {
        Object[] parts = new Object[2 * entries.size()];
        int at = 0;
        for (Map.Entry<Object, Object> entry : entries) {
            parts[at++] = entry.getKey();
            parts[at++] = entry.getValue();
        }
        return parts;
    }

    private static Map<Object, Object> fill(Map<Object, Object> map, Object[] parts) {
        for (int i = 0; i < parts.length; i += 2) {
            map.put(parts[i], parts[i + 1]);
        }
        return map;
    }

    private static Object[] splitSetView(Set<Object> view) {
        // Some views show one reused entry at every step.
        Set<Object> copy = new LinkedHashSet<>();
        for (Object item : view) {
            copy.add(
                    item instanceof Map.Entry<?, ?> entry
                                    && !(item instanceof Serializable)
                                    && Classes.isJdk(item.getClass())
                            ? new SimpleImmutableEntry<>(entry)
                            : item);
        }
        if (copy.size() < view.size()) {
            throw new Refusal(view.getClass(), "It holds equal elements, which a copy would merge; send the whole map");
        }
        return copy.toArray();
    }

    private static Object[] splitSortedSet(SortedSet<Object> view) {
        return withLast(view, view.comparator());
    }

    @SuppressWarnings("unchecked") // The comparator is the one that these elements had.
    private static SortedSet<Object> joinSortedSet(Object[] parts) {
        SortedSet<Object> set = new TreeSet<>((Comparator<Object>) parts[parts.length - 1]);
        set.addAll(Arrays.asList(parts).subList(0, parts.length - 1));
        return set;
    }
}
