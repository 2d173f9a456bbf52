package io.dispatchery.task.shuffle.key;

import io.dispatchery.task.shuffle.equality.Part;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A way to hash the keys of a class that has its own {@code equals}. Equal keys get one hash, in every JVM. */
interface Hashing {
    long hash(Object key, ContentKeys content);

    /** Whether unequal keys usually get different hashes. */
    default boolean tellsKeysApart() {
        return true;
    }

    /** Whether the key's {@code hashCode} is used, for the hash or to tell apart keys that share it. */
    default boolean usesHashCode() {
        return !tellsKeysApart();
    }

    /** Whether a key may differ from its copy, though the two have one hash. It is the copies that count then. */
    default boolean changesWhenCopied() {
        return false;
    }

    /** Words that are the same in two JVMs only if those hash alike. */
    String description();

    /** Hashes the parts that {@code equals} is known to compare, and the name of the class that all equal keys have. */
    record ByParts(String family, List<Part> parts, boolean tellsKeysApart) implements Hashing {
        /** Gives all keys one hash, so that they meet in one partition. */
        static final Hashing NONE = new ByParts("", List.of(), false);

        @Override
        public long hash(Object key, ContentKeys content) {
            long hash = family.hashCode();
            for (int i = 0; i < parts.size(); i++) {
                hash = ContentKeys.step(
                        hash, content.hashPart(unsigned(parts.get(i).of(key))));
            }
            return hash;
        }

        @Override
        public String description() {
            return "the fields " + parts + (family.isEmpty() ? "" : " of " + family);
        }

        /** The operator {@code ==} takes the two zeros to be equal. */
        private static @Nullable Object unsigned(@Nullable Object value) {
            boolean isZero =
                    (value instanceof Double wide && wide == 0) || (value instanceof Float narrow && narrow == 0);
            return isZero ? (Object) 0.0 : value;
        }
    }

    /** Uses a {@code hashCode} that is proven to be the same in every JVM. */
    record ByHashCode() implements Hashing {
        @Override
        public long hash(Object key, ContentKeys content) {
            return key.hashCode();
        }

        @Override
        public boolean usesHashCode() {
            return true;
        }

        @Override
        public String description() {
            return "its hashCode";
        }
    }
}
