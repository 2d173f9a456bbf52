package io.dispatchery.core.serializer.graph;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import java.io.ObjectInputValidation;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what {@link GraphWriter} wrote. */
public final class GraphReader {
    /** Holds the place of an object that does not exist yet. */
    private static final Object UNFINISHED = new Object();

    /** A reader looks for strings that repeat once it has read this many. */
    private static final int MANY_STRINGS = 256;

    private final Catalog catalog;
    private final List<@Nullable Object> objects = new ArrayList<>();
    private final List<Shape> named = new ArrayList<>();
    private @Nullable Validations validations;

    private ByteSource source = new ByteSource(new byte[0]);
    private @Nullable SerialFilter filter;
    private @Nullable RecentStrings recent;
    private int strings;
    private int depth;
    private boolean deep;

    public GraphReader(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Reads a whole value, whose tag the caller has read. */
    public @Nullable Object readValue(int tag, ByteSource from) {
        try {
            return readWhole(tag, from);
        } finally {
            objects.clear();
            named.clear();
            validations = null;
            depth = 0;
        }
    }

    /** Reads a whole value that is an array of primitives, which needs no reader. */
    public static Object readLoneArray(int tag, ByteSource from) {
        SerialFilter filter = SerialFilter.current(from);
        Object array = PrimitiveArrays.read(tag, from);
        if (filter != null) {
            filter.check(array.getClass(), Array.getLength(array), 1, 1);
        }
        return array;
    }

    /** Reads a whole value, and gives all its objects by their numbers. This reader is not used again. */
    List<@Nullable Object> readObjects(ByteSource from) {
        readWhole(from.readByte(), from);
        return objects;
    }

    private @Nullable Object readWhole(int tag, ByteSource from) {
        source = from;
        filter = SerialFilter.current(from);
        deep = tag == Tag.DEEP;
        Object value = deep ? DeepStack.<@Nullable Object>call(this::read) : readTagged(tag);
        if (validations != null) {
            validations.run();
        }
        return value;
    }

    public ByteSource source() {
        return source;
    }

    /** Reads a value that the current object holds. */
    public @Nullable Object read() {
        return readAfter(source.readByte());
    }

    // These read a primitive that the current object holds. It may have been written as an object.

    public long readLong() {
        int tag = source.readByte();
        return tag == Tag.LONG ? Scalars.readWhole(source) : (long) requireNonNull(readAfter(tag));
    }

    public int readInt() {
        int tag = source.readByte();
        return tag == Tag.INT ? (int) Scalars.readWhole(source) : (int) requireNonNull(readAfter(tag));
    }

    public double readDouble() {
        int tag = source.readByte();
        return tag == Tag.DOUBLE ? Scalars.readDouble(source) : (double) requireNonNull(readAfter(tag));
    }

    public boolean readBoolean() {
        int tag = source.readByte();
        return tag == Tag.TRUE || (tag != Tag.FALSE && (boolean) requireNonNull(readAfter(tag)));
    }

    private @Nullable Object readAfter(int tag) {
        if (tag == Tag.LATIN1) {
            return readLatin1();
        }
        return tag <= Tag.LAST_SCALAR ? Scalars.read(tag, source) : readTagged(tag);
    }

    private @Nullable Object readLatin1() {
        if (recent == null) {
            recent = ++strings < MANY_STRINGS ? null : new RecentStrings();
            return Scalars.read(Tag.LATIN1, source);
        }
        int length = source.readCount();
        int at = source.take(length);
        return recent.latin1(source.array(), at, length);
    }

    /** Lets the contents of the current object refer to it. Its shape calls this before it reads any of them. */
    public void started(Object object) {
        objects.set(objects.size() - 1, object);
    }

    /** Reads a count of values that are to follow, and for which an array of this class may then be made. */
    public int readLength(Class<?> arrayType) {
        int length = source.readCount();
        checkArray(arrayType, length, length);
        return length;
    }

    /** Refuses an array that the filter rejects, or whose contents need more bytes than there are. */
    public void checkArray(Class<?> arrayType, int length, int leastBytes) {
        if (!source.hasAtLeast(leastBytes)) {
            throw new MalformedBytesException("a value declares " + length + " elements, more than its bytes can hold");
        }
        check(arrayType, length);
    }

    private void check(Class<?> type, int arrayLength) {
        if (filter != null) {
            filter.check(type, arrayLength, depth, objects.size());
        }
    }

    /** Runs the validation once the whole value is read. */
    public void validateLater(ObjectInputValidation validation, int priority) {
        if (validations == null) {
            validations = new Validations();
        }
        validations.add(validation, priority);
    }

    private @Nullable Object readTagged(int tag) {
        if (tag >= Tag.FIRST_BUILT_IN) {
            return readObject(catalog.withTag(tag));
        } else if (tag <= Tag.LAST_ARRAY) {
            Object array = PrimitiveArrays.read(tag, source);
            objects.add(array);
            if (filter != null) {
                check(array.getClass(), Array.getLength(array));
            }
            return array;
        }
        return switch (tag) {
            case Tag.REFERENCE -> readReference();
            case Tag.SHARED_SCALAR -> readSharedScalar();
            case Tag.AGAIN -> readAgain();
            default -> readObject(readShape(tag));
        };
    }

    private @Nullable Object readReference() {
        Object found = objects.get(readIndex(objects));
        if (found == UNFINISHED) {
            throw new MalformedBytesException("a value refers to an object that is not made yet");
        }
        return found;
    }

    private @Nullable Object readSharedScalar() {
        int tag = source.readByte();
        if (tag > Tag.LAST_SCALAR) {
            throw new MalformedBytesException("no scalar starts with the byte " + tag);
        }
        Object scalar = Scalars.read(tag, source);
        objects.add(scalar);
        return scalar;
    }

    private @Nullable Object readAgain() {
        int number = readIndex(objects);
        return finish(number, readShape(source.readByte()));
    }

    private @Nullable Object readObject(Shape shape) {
        if (shape.identity == Shape.Identity.CONSTANT) {
            return readContents(shape);
        }
        objects.add(UNFINISHED);
        return finish(objects.size() - 1, shape);
    }

    private @Nullable Object finish(int number, Shape shape) {
        Object value = readContents(shape);
        if (shape.identity == Shape.Identity.ON_DEMAND && objects.get(number) != UNFINISHED) {
            return objects.get(number);
        }
        objects.set(number, value);
        return value;
    }

    private @Nullable Object readContents(Shape shape) {
        if (++depth > DeepStack.SHALLOW && !deep) {
            throw new MalformedBytesException("a value is nested more deeply than it says");
        }
        if (filter != null && shape.type != null) {
            check(shape.type, -1);
        }
        Object value;
        try {
            value = shape.read(this);
        } catch (Throwable e) {
            throw shape.failure("read", e);
        }
        if (filter != null && value != null && value.getClass() != shape.type) {
            check(value.getClass(), -1);
        }
        depth--;
        return value;
    }

    private Shape readShape(int tag) {
        if (tag >= Tag.FIRST_BUILT_IN) {
            return catalog.withTag(tag);
        } else if (tag == Tag.KNOWN_SHAPE) {
            return named.get(readIndex(named));
        }
        Shape shape = switch (tag) {
            case Tag.NEW_SHAPE -> catalog.readDescriptor(source);
            case Tag.SHAPE_ID -> readShapeId();
            default -> throw new MalformedBytesException("no value starts with the byte " + tag);
        };
        named.add(shape);
        return shape;
    }

    private Shape readShapeId() {
        int at = source.take(Descriptor.ID_BYTES);
        Shape shape = catalog.withId(Descriptor.idAt(source.array(), at));
        if (shape == null) {
            throw new MalformedBytesException("a value names a class that is in no header that has been read");
        }
        return shape;
    }

    private int readIndex(List<?> table) {
        int index = source.readCount();
        if (index >= table.size()) {
            throw new MalformedBytesException("a value refers to something that it does not hold");
        }
        return index;
    }
}
