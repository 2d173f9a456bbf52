package io.dispatchery.task.shuffle.key;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.serializer.Serializer;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Refuses a key that is not the same as its copy, since it is copies that meet. */
final class CopyCheck {
    private final Serializer serializer;
    private final Set<Class<?>> tried = new HashSet<>();
    private final Set<Object> singletons = Collections.newSetFromMap(new IdentityHashMap<>(4));
    private @Nullable Class<?> lastTried;

    CopyCheck(Serializer serializer) {
        this.serializer = serializer;
    }

    /** Tries the first key of each class, and each key that is the first to hold an instance of some class. */
    void requireEqualCopy(Object key, Hashing hashing, boolean holdsNewClass) {
        if (holdsNewClass || (key.getClass() != lastTried && !tried.contains(key.getClass()))) {
            Object copy = copyOf(key);
            if (hashing.usesHashCode() && copy != null && copy.hashCode() != key.hashCode()) {
                throw KeyShape.refusal(key.getClass(), "a copy of it has another hashCode");
            } else if (!key.equals(copy)) {
                throw KeyShape.refusal(key.getClass(), "a copy of it is not equal to it");
            }
            lastTried = key.getClass();
            tried.add(lastTried);
        }
    }

    boolean areEqual(Object first, Object second) {
        return Objects.equals(copyOf(first), copyOf(second));
    }

    @SuppressWarnings("ReferenceEquality") // Identity is all the equality that such a key has.
    void requireSingleton(Object key) {
        if (singletons.contains(key)) {
            return;
        }
        DispatcheryException cause = null;
        try {
            if (copyOf(key) == key) {
                singletons.add(key);
                return;
            }
        } catch (DispatcheryException e) {
            cause = e;
        }
        DispatcheryException refusal = KeyShape.refusal(key.getClass(), "it declares no equals");
        if (cause != null) {
            refusal.addSuppressed(cause);
        }
        throw refusal;
    }

    private @Nullable Object copyOf(Object key) {
        return serializer.deserialize(serializer.serialize(key));
    }
}
