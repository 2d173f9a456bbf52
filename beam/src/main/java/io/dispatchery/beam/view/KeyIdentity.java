package io.dispatchery.beam.view;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.beam.shuffle.Encodings;
import java.nio.ByteBuffer;
import org.apache.beam.sdk.coders.Coder;
import org.jspecify.annotations.Nullable;

/** Says when two keys of a map are the same: if their encodings are, as in a {@code GroupByKey}. Thread-safe. */
final class KeyIdentity {
    private final Coder<Object> coder;
    private final boolean deterministic;
    private final boolean consistentWithEquals;

    KeyIdentity(Coder<Object> coder) {
        this.coder = coder;
        deterministic = isDeterministic(coder);
        consistentWithEquals = coder.consistentWithEquals();
    }

    private static boolean isDeterministic(Coder<?> coder) {
        try {
            coder.verifyDeterministic();
            return true;
        } catch (Coder.NonDeterministicException e) {
            return false;
        }
    }

    /**
     * An object that is equal to that of each key that is the same. A coder's word for {@code equals} is not enough for other
     * keys than plain values: rows that encode alike are not equal if one's schema allows nulls.
     */
    @Nullable
    Object of(@Nullable Object key) {
        if (key == null
                || (consistentWithEquals && (key instanceof String || key instanceof Long || key instanceof Integer))) {
            return key;
        } else if (!deterministic) {
            return coder.structuralValue(key);
        }
        ByteSink encoded = new ByteSink();
        Encodings.encode(coder, key, encoded);
        return ByteBuffer.wrap(encoded.toByteArray());
    }
}
