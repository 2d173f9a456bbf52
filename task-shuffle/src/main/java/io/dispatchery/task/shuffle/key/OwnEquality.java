package io.dispatchery.task.shuffle.key;

import io.dispatchery.task.shuffle.bytecode.ClassFiles;
import io.dispatchery.task.shuffle.equality.Comparison;
import io.dispatchery.task.shuffle.equality.EqualsAnalysis;
import io.dispatchery.task.shuffle.equality.SteadyHashCode;
import io.dispatchery.task.shuffle.equality.StoredHash;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How the keys of a class with its own {@code equals} are hashed. Instances of several classes can be equal to each
 * other, so all of them are hashed as the class is that heads their family.
 *
 * @param hashing null if the class's {@code equals} does not fit the hashing of its family
 * @param comparesStoredHash whether {@code equals} reads a hash that the key has stored
 */
record OwnEquality(@Nullable Hashing hashing, boolean comparesStoredHash, StoredHash storedHash) {
    static OwnEquality of(Class<?> type) {
        Hashing ofLibrary = ofLibrary(type);
        if (ofLibrary != null) {
            return new OwnEquality(ofLibrary, false, StoredHash.UNKNOWN);
        }
        ClassFiles files = new ClassFiles();
        Comparison comparison = EqualsAnalysis.of(type, files);
        return new OwnEquality(
                hashingOf(type, comparison, files), comparison.usesStoredHash(), StoredHash.of(type, files));
    }

    /** These libraries compare by a schema or an interface, or decode fields while they compare, so their code proves too little. */
    private static @Nullable Hashing ofLibrary(Class<?> type) {
        Hashing hashing = ProtobufHashing.of(type);
        hashing = hashing != null ? hashing : AvroHashing.of(type);
        return hashing != null ? hashing : JodaHashing.of(type);
    }

    private static @Nullable Hashing hashingOf(Class<?> type, Comparison comparison, ClassFiles files) {
        if (comparison.family() == type || (comparison.family() != null && isOfAutoValue(type))) {
            return comparison.isComplete() || !SteadyHashCode.isProvenFor(type, files)
                    ? new Hashing.ByParts(type.getName(), comparison.parts(), comparison.isComplete())
                    : new Hashing.ByHashCode();
        }
        Class<?> parent = type.getSuperclass();
        if (parent == null || KeyShape.declarerOfEquals(parent) == Object.class) {
            return Hashing.ByParts.NONE;
        }
        Hashing shared = hashingOf(parent, files);
        boolean fits = shared instanceof Hashing.ByParts byParts
                ? comparison.parts().containsAll(byParts.parts())
                : SteadyHashCode.isProvenFor(type, files);
        // The parent may head a narrower family than this class's, whose other members are hashed in another way.
        Hashing ofFamily = comparison.family() == null ? Hashing.ByParts.NONE : hashingOf(comparison.family(), files);
        return fits && Objects.equals(shared, ofFamily) ? shared : null;
    }

    /** AutoValue's {@code equals} accepts any instance of the annotated class, but generates its only implementation. */
    private static boolean isOfAutoValue(Class<?> type) {
        return type.getSimpleName().startsWith("AutoValue_");
    }

    private static @Nullable Hashing hashingOf(Class<?> type, ClassFiles files) {
        return hashingOf(type, EqualsAnalysis.of(type, files), files);
    }
}
