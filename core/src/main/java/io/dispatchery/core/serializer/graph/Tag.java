package io.dispatchery.core.serializer.graph;

/** The first byte of each encoded value. */
public final class Tag {
    static final int NULL = 0;
    static final int FALSE = 1;
    static final int TRUE = 2;
    static final int BYTE = 3;
    static final int SHORT = 4;
    static final int CHAR = 5;
    static final int INT = 6;
    static final int LONG = 7;
    static final int FLOAT = 8;
    static final int DOUBLE = 9;
    public static final int LATIN1 = 10;
    static final int UTF16 = 11;
    public static final int LAST_SCALAR = UTF16;

    static final int BOOLEANS = 12;
    static final int BYTES = 13;
    static final int SHORTS = 14;
    static final int CHARS = 15;
    static final int INTS = 16;
    static final int LONGS = 17;
    static final int FLOATS = 18;
    static final int DOUBLES = 19;
    public static final int LAST_ARRAY = DOUBLES;

    /** A shape's descriptor follows, and then what the shape writes. */
    static final int NEW_SHAPE = 20;
    /** The same, with the index of a shape that this encoding has already named. */
    static final int KNOWN_SHAPE = 21;
    /** The same, with the id of a shape that a batch's header describes. */
    static final int SHAPE_ID = 22;
    /** The number of an object that this encoding already holds follows. */
    static final int REFERENCE = 23;
    /** A scalar follows that takes a number, so that it can be referred to. */
    static final int SHARED_SCALAR = 24;
    /** The number of an unfinished object follows, and then that object once more. */
    static final int AGAIN = 25;
    /** A whole value follows that needs a large stack. */
    static final int DEEP = 26;

    /** Within what a hook wrote, one byte of length follows, and then that much primitive data. */
    public static final int DATA = 27;
    /** Within what a hook wrote, the fields of the hook's class follow. */
    public static final int FIELDS = 28;
    /** This ends what a hook wrote. */
    public static final int END = 29;

    /** Each tag from here on stands for one of the shapes that every JVM has. */
    public static final int FIRST_BUILT_IN = 32;

    private Tag() {}
}
