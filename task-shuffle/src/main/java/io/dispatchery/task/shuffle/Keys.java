package io.dispatchery.task.shuffle;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.task.shuffle.key.ContentKeys;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The hashing and equality of one step's keys, under its strategy if it has one. */
final class Keys<K> {
    private final @Nullable KeyStrategy<? super K> strategy;
    private final ContentKeys content;

    Keys(@Nullable KeyStrategy<? super K> strategy, Serializer serializer) {
        this.strategy = strategy;
        this.content = new ContentKeys(serializer);
    }

    /** Uses the low half of a hash. Sorting by hash starts with the high half. */
    static int partitionOf(long hash, int partitions) {
        return (int) (((hash & 0xFFFFFFFFL) * partitions) >>> Integer.SIZE);
    }

    long hash(K key) {
        return content.hash(standIn(key));
    }

    boolean equal(K first, K second) {
        return content.equal(standIn(first), standIn(second));
    }

    /** How the classes of the keys so far were hashed, for {@link HashAgreement}. */
    Map<String, String> hashings() {
        return content.hashings();
    }

    /** Whether no other key of this one's class has its hash. */
    boolean isKnownByHash(K key) {
        return strategy == null && ContentKeys.isKnownByHash(key);
    }

    private @Nullable Object standIn(K key) {
        return strategy == null || key == null ? key : strategy.standIn(key);
    }
}
