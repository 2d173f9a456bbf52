package io.dispatchery.format.parquet;

/** Makes a field's value from a stored one, which is in the form that {@link RawValues} gives. */
interface Conversion {
    Object convert(long raw, byte[] bytes);

    /** Whether a primitive field takes every stored value as it is. */
    default boolean keepsBits() {
        return false;
    }

    /** Marks a conversion as one that only boxes. */
    record Boxing(Conversion boxing) implements Conversion {
        @Override
        public Object convert(long raw, byte[] bytes) {
            return boxing.convert(raw, bytes);
        }

        @Override
        public boolean keepsBits() {
            return true;
        }
    }
}
