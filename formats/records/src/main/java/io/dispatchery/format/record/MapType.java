package io.dispatchery.format.record;

/** A {@code Map}, which is read as a {@code LinkedHashMap}. */
public record MapType(Scalar key, ValueType value) implements ValueType {
    @Override
    public String toString() {
        return "Map<" + key + ", " + value + ">";
    }
}
