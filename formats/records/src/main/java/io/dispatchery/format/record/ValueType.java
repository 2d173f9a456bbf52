package io.dispatchery.format.record;

/** What a field, an element or a map's value holds. */
public sealed interface ValueType permits Scalar, RecordType, ListType, MapType, ValueType.Untyped {
    /** A field that is declared as {@code Object}. */
    enum Untyped implements ValueType {
        INSTANCE;

        @Override
        public String toString() {
            return "Object";
        }
    }
}
