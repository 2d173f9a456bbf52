package io.dispatchery.format.parquet;

/** Makes a field's value from a stored one, which is in the form that {@link RawValues} gives. */
interface Conversion {
    Object convert(long raw, byte[] bytes);
}
