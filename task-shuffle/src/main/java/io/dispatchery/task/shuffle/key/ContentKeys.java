package io.dispatchery.task.shuffle.key;

import io.dispatchery.api.serializer.Serializer;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Hashes and compares keys by content, for one thread. The low half of a hash is the same for equal keys in every JVM.
 * The high half is too, unless a key's {@code equals} could not be analysed fully: it then takes in the key's
 * {@code hashCode}, which is good for telling keys apart within this JVM and for nothing else.
 */
public final class ContentKeys {
    private static final long ODD = 0x9E3779B97F4A7C15L;

    private final Serializer serializer;
    private final Map<Class<?>, KeyShape> shapes = new HashMap<>();

    // These are made on first use, since a tiny task with strings or numbers as keys would feel their cost.
    private @Nullable CopyCheck copies;
    private @Nullable StoredHashCheck storedHashes;

    private @Nullable KeyShape lastShape;

    /** The sum of the hash codes that the current key's high half takes in. */
    private long hashCodes;

    /** Whether the part that is being hashed is compared by the {@code equals} of an object that holds it. */
    private boolean isUnderOwnEquals;

    public ContentKeys(Serializer serializer) {
        this.serializer = serializer;
    }

    /** Spreads the bits of a number. No two numbers give the same result. */
    public static long mix(long number) {
        long bits = (number ^ (number >>> 32)) * ODD + 1;
        bits = (bits ^ (bits >>> 29)) * 0xBF58476D1CE4E5B9L;
        return bits ^ (bits >>> 32);
    }

    /** Whether no other key of this one's class has its hash, so that {@link #keyOf} can bring it back. */
    public static boolean isKnownByHash(@Nullable Object key) {
        return key instanceof Long || key instanceof Integer;
    }

    /** Undoes {@link #mix}: its steps in reverse, with the inverses of its factors. */
    public static Object keyOf(long hash, Class<?> type) {
        long bits = (hash ^ (hash >>> 32)) * 0x96DE1B173F119089L;
        bits = ((bits ^ (bits >>> 29) ^ (bits >>> 58)) - 1) * 0xF1DE83E19937733DL;
        long number = bits ^ (bits >>> 32);
        return type == Long.class ? (Object) number : (Object) (int) (number - ODD);
    }

    public long hash(@Nullable Object key) {
        if (key == null || key instanceof Long || key instanceof String || key instanceof Integer) {
            return hashPart(key);
        }
        hashCodes = 0;
        isUnderOwnEquals = false;
        try {
            long hash = hashOther(key);
            return hash + (hashCodes << Integer.SIZE);
        } catch (StackOverflowError e) {
            throw KeyShape.refusal(key.getClass(), "it contains itself, or is nested too deeply");
        }
    }

    /** How the classes that were met so far are hashed, by their names, where two JVMs could differ in that. */
    public SortedMap<String, String> hashings() {
        return shapes.isEmpty() ? Collections.emptySortedMap() : HashingReport.of(shapes.values());
    }

    /** Both keys must have been hashed. */
    public boolean equal(@Nullable Object first, @Nullable Object second) {
        if (first == second) {
            return true;
        } else if (first == null || second == null) {
            return false;
        } else if (first instanceof String || first instanceof Long || first instanceof Integer) {
            return first.equals(second);
        }
        KeyShape shape = shapeOf(first);
        if (shape.kind() != shapeOf(second).kind()) {
            return false;
        }
        return switch (shape.kind()) {
            case NAMED, VALUE, IDENTITY, REFUSED -> first.equals(second);
            case OWN_EQUALS ->
                first.equals(second) || (shape.hashing().changesWhenCopied() && copies().areEqual(first, second));
            case PRIMITIVE_ARRAY -> Objects.deepEquals(first, second);
            case RECORD -> first.getClass() == second.getClass() && equalFields(shape, first, second);
            case ARRAY, SEQUENCE, OPTIONAL, ENTRY -> equalInOrder(shape.parts(first), shape.parts(second));
            case SET, BAG, MAP -> equalInAnyOrder(shape.parts(first), shape.parts(second));
        };
    }

    long hashPart(@Nullable Object part) {
        if (part instanceof Long number) {
            return mix(number);
        } else if (part instanceof String text) {
            return hashText(text);
        } else if (part instanceof Integer number) {
            return mix(number + ODD);
        }
        return part == null ? ODD : hashOther(part);
    }

    private long hashOther(Object key) {
        KeyShape shape = shapeOf(key);
        return switch (shape.kind()) {
            case NAMED -> hashText(key instanceof Enum<?> constant ? constant.name() : key.toString());
            case VALUE -> mix(key.hashCode());
            case IDENTITY -> hashSingleton(key);
            case OWN_EQUALS -> hashOwn(shape, key);
            case PRIMITIVE_ARRAY -> hashPrimitives(key);
            case RECORD -> hashFields(shape, key);
            case ARRAY, SEQUENCE, OPTIONAL, ENTRY -> hashInOrder(shape.parts(key));
            case SET, BAG, MAP -> hashInAnyOrder(shape, key);
            case REFUSED -> throw KeyShape.refusal(key.getClass(), shape.flaw());
        };
    }

    /** Not {@link String#hashCode}, whose 32 bits collide often among millions of short words. */
    private static long hashText(String text) {
        long hash = (text.length() + 1L) * 0xBF58476D1CE4E5B9L;
        int at = 0;
        for (; at < text.length() - 3; at += 4) {
            long factor = hash ^ fourChars(text, at);
            // Both halves of the product are kept, so that the highest character reaches the lowest bits.
            hash = (factor * ODD) ^ Math.multiplyHigh(factor, ODD);
        }
        long rest = 0;
        for (; at < text.length(); at++) {
            rest = rest << Character.SIZE | text.charAt(at);
        }
        return mix(hash ^ rest * ODD);
    }

    private static long fourChars(String text, int at) {
        return (long) text.charAt(at) << 48
                | (long) text.charAt(at + 1) << 32
                | (long) text.charAt(at + 2) << 16
                | text.charAt(at + 3);
    }

    static long step(long hash, long part) {
        return (Long.rotateLeft(hash, 23) ^ part) * ODD + 1;
    }

    private long hashPrimitives(Object array) {
        long hash = 0;
        if (array instanceof byte[] bytes) {
            for (byte element : bytes) {
                hash = step(hash, element);
            }
        } else if (array instanceof int[] numbers) {
            for (int element : numbers) {
                hash = step(hash, element);
            }
        } else if (array instanceof long[] numbers) {
            for (long element : numbers) {
                hash = step(hash, element);
            }
        } else {
            for (int i = 0, length = Array.getLength(array); i < length; i++) {
                hash = step(hash, Array.get(array, i).hashCode());
            }
        }
        return mix(hash);
    }

    private long hashFields(KeyShape shape, Object record) {
        long hash = 0;
        for (int field = 0; field < shape.fieldCount(); field++) {
            hash = step(hash, hashPart(shape.field(field, record)));
        }
        return mix(hash);
    }

    private long hashInOrder(Collection<?> parts) {
        long hash = 0;
        for (Object part : parts) {
            hash = step(hash, hashPart(part));
        }
        return mix(hash);
    }

    private long hashInAnyOrder(KeyShape shape, Object container) {
        if (isUnderOwnEquals) {
            // The container's own equals finds its elements by their hash codes.
            storedHashes().check(container instanceof Map<?, ?> map ? map.keySet() : container);
        }
        long hash = 0;
        for (Object part : shape.parts(container)) {
            hash += hashPart(part);
        }
        return mix(hash);
    }

    private long hashSingleton(Object key) {
        copies().requireSingleton(key);
        return hashText(key.getClass().getName());
    }

    private long hashOwn(KeyShape shape, Object key) {
        Hashing hashing = shape.hashing();
        int knownShapes = shapes.size();
        boolean isOutermost = !isUnderOwnEquals;
        isUnderOwnEquals = true;
        long hash = hashing.hash(key, this);
        isUnderOwnEquals = !isOutermost;
        if (!hashing.tellsKeysApart() || shape.comparesStoredHash()) {
            storedHashes().check(key);
        }
        if (!hashing.tellsKeysApart()) {
            hashCodes += mix(key.hashCode());
        }
        if (isOutermost && !hashing.changesWhenCopied()) {
            copies().requireEqualCopy(key, hashing, shapes.size() > knownShapes);
        }
        return mix(hash);
    }

    private CopyCheck copies() {
        if (copies == null) {
            copies = new CopyCheck(serializer);
        }
        return copies;
    }

    private StoredHashCheck storedHashes() {
        if (storedHashes == null) {
            storedHashes = new StoredHashCheck(this::shapeOf);
        }
        return storedHashes;
    }

    private KeyShape shapeOf(Object key) {
        KeyShape shape = lastShape;
        if (shape == null || shape.type() != key.getClass()) {
            shape = shapes.get(key.getClass());
            if (shape == null) {
                shape = KeyShape.of(key.getClass());
                shapes.put(key.getClass(), shape);
            }
            lastShape = shape;
        }
        return shape;
    }

    private boolean equalFields(KeyShape shape, Object first, Object second) {
        for (int field = 0; field < shape.fieldCount(); field++) {
            if (!equal(shape.field(field, first), shape.field(field, second))) {
                return false;
            }
        }
        return true;
    }

    private boolean equalInOrder(Collection<?> first, Collection<?> second) {
        if (first.size() != second.size()) {
            return false;
        }
        Iterator<?> others = second.iterator();
        for (Object part : first) {
            if (!equal(part, others.next())) {
                return false;
            }
        }
        return true;
    }

    private boolean equalInAnyOrder(Collection<?> first, Collection<?> second) {
        if (first.size() != second.size()) {
            return false;
        }
        Map<Long, List<Object>> unmatched = new HashMap<>();
        for (Object part : second) {
            unmatched.computeIfAbsent(hash(part), hash -> new ArrayList<>(1)).add(part);
        }
        for (Object part : first) {
            if (!removeOne(part, unmatched.getOrDefault(hash(part), List.of()))) {
                return false;
            }
        }
        return true;
    }

    private boolean removeOne(@Nullable Object part, List<Object> candidates) {
        for (int i = candidates.size() - 1; i >= 0; i--) {
            if (equal(part, candidates.get(i))) {
                candidates.remove(i);
                return true;
            }
        }
        return false;
    }
}
