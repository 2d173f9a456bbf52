package io.dispatchery.core.serializer.graph;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.Spool;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Writes one value at a time, with all that it refers to. Each object is written once and takes the next number. */
public final class GraphWriter {
    /** A string of this length or more is written once, however often it occurs. */
    private static final int LONG_STRING = 64;

    /** A writer with a spool empties its sink when that holds this much. */
    private static final int SPOOLED_BYTES = 128 << 10;

    private final Catalog catalog;
    private final @Nullable Spool spool;
    private final Identities numbers = new Identities();
    private final Identities named = new Identities();
    private final EqualsCheck equalsCheck = new EqualsCheck();
    /** By number, the shape of each object that a reader will not have until its contents are written. */
    private @Nullable Shape[] unfinished = new Shape[16];

    private ByteSink sink = new ByteSink(0);
    private @Nullable Dictionary dictionary;
    private int count;
    private int depth;
    private boolean deep;
    private boolean sharesScalars;

    public GraphWriter(Catalog catalog) {
        this(catalog, null);
    }

    private GraphWriter(Catalog catalog, @Nullable Spool spool) {
        this.catalog = catalog;
        this.spool = spool;
    }

    /** Writes a whole value to an empty spool, with little of its encoding on the heap at a time. */
    public static void writeValue(Object value, Spool target, Catalog catalog) {
        GraphWriter writer = new GraphWriter(catalog, target);
        writer.writeValue(value, new ByteSink(), null);
        writer.drainTo(target);
    }

    /** Writes a whole value. After a failure, the sink may hold a part of it. */
    public void writeValue(Object value, ByteSink target, @Nullable Dictionary batch) {
        sink = target;
        dictionary = batch;
        int start = target.size();
        try {
            while (!attempt(value, start)) {
                target.truncate(start);
                if (spool != null) {
                    spool.clear();
                }
            }
        } catch (Refusal refusal) {
            throw refusal.explain();
        } finally {
            deep = false;
            sharesScalars = false;
            equalsCheck.forgetFailure();
        }
    }

    /** Returns false if something was learnt about the value that calls for writing it again. */
    private boolean attempt(Object value, int start) {
        try {
            if (deep) {
                sink.write(Tag.DEEP);
                return DeepStack.call(() -> writeAndCheck(value, start));
            }
            return writeAndCheck(value, start);
        } catch (StackOverflowError overflow) {
            if (deep) {
                // The caller has no stack left even to start the other thread.
                throw overflow;
            }
            deep = true;
            return false;
        } catch (Restart restart) {
            return false;
        } finally {
            numbers.clear();
            named.clear();
            equalsCheck.clear();
            count = 0;
            depth = 0;
        }
    }

    private boolean writeAndCheck(Object value, int start) {
        write(value);
        return equalsCheck.isEmpty() || equalsCheck.passes(written(start), catalog, dictionary);
    }

    private ByteSource written(int start) {
        if (spool == null) {
            return new ByteSource(sink.array(), start, sink.size() - start);
        }
        drainTo(spool);
        return spool.read();
    }

    /** May empty the sink, so the caller must keep no position in it. Writing a value that is held does so too. */
    public void drainIfFull() {
        if (spool != null && sink.size() >= SPOOLED_BYTES) {
            drainTo(spool);
        }
    }

    private void drainTo(Spool target) {
        target.write(sink.array(), 0, sink.size());
        sink.truncate(0);
    }

    public ByteSink sink() {
        return sink;
    }

    /** Writes a value that the current object holds. */
    public void write(@Nullable Object value) {
        drainIfFull();
        if (sharesScalars || (value instanceof String text && text.length() >= LONG_STRING)) {
            writeShared(value);
        } else if (!Scalars.write(value, sink)) {
            writeShared(value);
        }
    }

    // These write a primitive that the current object holds.

    public void writeLong(long value) {
        Scalars.writeWhole(Tag.LONG, value, sink);
    }

    public void writeInt(int value) {
        Scalars.writeWhole(Tag.INT, value, sink);
    }

    public void writeDouble(double value) {
        Scalars.writeDouble(value, sink);
    }

    public void writeBoolean(boolean value) {
        sink.write(value ? Tag.TRUE : Tag.FALSE);
    }

    /** Writes a value afresh, and so that nothing can refer to it. */
    public void writeUnshared(@Nullable Object value) {
        drainIfFull();
        if (!Scalars.write(value, sink)) {
            writeNew(requireNonNull(value), false);
        }
    }

    /** Keeps the identity of every string and boxed number in the whole value. */
    public void shareScalars() {
        if (!sharesScalars) {
            sharesScalars = true;
            throw new Restart();
        }
    }

    /** Has the current object refused unless its copy equals it. Its shape calls this before it writes anything. */
    public void requireEqualCopy(Object value, String remedy) {
        equalsCheck.add(value, count - 1, remedy);
    }

    private void writeShared(@Nullable Object value) {
        if (value == null) {
            sink.write(Tag.NULL);
            return;
        }
        int number = numbers.get(value);
        if (number == Identities.ABSENT) {
            writeNew(value, true);
        } else {
            writeReference(value, number);
        }
    }

    private void writeReference(Object value, int number) {
        Shape shape = unfinished[number];
        if (shape != null
                && (shape.identity != Shape.Identity.ON_DEMAND
                        || shape.descriptor.id != catalog.of(value).descriptor.id)) {
            throw new Refusal(
                    value.getClass(),
                    "It holds itself, but can be made only after its contents; use a plain class in its place");
        }
        sink.write(shape == null ? Tag.REFERENCE : Tag.AGAIN);
        sink.writeVarLong(number);
        if (shape != null) {
            writeContents(value, shape);
            unfinished[number] = null;
        }
    }

    private void writeNew(Object value, boolean shared) {
        if (Scalars.includes(value)) {
            sink.write(Tag.SHARED_SCALAR);
            if (spool != null && value instanceof String text && text.length() > Scalars.PART_CHARS) {
                Scalars.writeInParts(text, sink, this::drainIfFull);
            } else {
                Scalars.write(value, sink);
            }
            takeNumber(value, shared, null);
        } else if (spool != null && PrimitiveArrays.includes(value)) {
            PrimitiveArrays.writeInParts(value, sink, this::drainIfFull);
            takeNumber(value, shared, null);
        } else if (value.getClass().isArray() && PrimitiveArrays.write(value, sink)) {
            takeNumber(value, shared, null);
        } else {
            Shape shape = catalog.of(value);
            Object replacement = replace(value, shape);
            if (replacement == value) {
                writeObject(value, shape.withoutReplacement(), shared);
            } else {
                writeReplacement(value, replacement, shared);
            }
        }
    }

    private static @Nullable Object replace(Object value, Shape shape) {
        try {
            return shape.replace(value);
        } catch (Throwable e) {
            throw shape.failure("write", e);
        }
    }

    /** As in Java serialization, replacing goes on until it gives an object of the same class. */
    private void writeReplacement(Object original, @Nullable Object first, boolean shared) {
        Object last = original;
        Object next = first;
        while (next != null && hasShape(next) && next.getClass() != last.getClass()) {
            last = next;
            next = replace(last, catalog.of(last));
        }
        if (next == null || Scalars.includes(next)) {
            write(next);
            return;
        }
        Shape shape = hasShape(next) ? catalog.of(next).withoutReplacement() : null;
        int number = shared ? numbers.get(next) : Identities.ABSENT;
        if (shared && (shape == null || shape.identity != Shape.Identity.CONSTANT)) {
            numbers.put(original, number == Identities.ABSENT ? count : number);
        }
        if (number != Identities.ABSENT) {
            writeReference(next, number);
        } else if (shape == null) {
            writeNew(next, shared);
        } else {
            writeObject(next, shape, shared);
        }
    }

    private static boolean hasShape(Object value) {
        return !Scalars.includes(value) && !PrimitiveArrays.includes(value);
    }

    private void writeObject(Object value, Shape shape, boolean shared) {
        if (shape.identity == Shape.Identity.CONSTANT) {
            writeContents(value, shape);
        } else {
            int number = takeNumber(value, shared, shape.identity == Shape.Identity.BEFORE_CONTENTS ? null : shape);
            writeContents(value, shape);
            unfinished[number] = null;
        }
    }

    private int takeNumber(Object value, boolean shared, @Nullable Shape awaited) {
        if (shared) {
            numbers.put(value, count);
        }
        if (count == unfinished.length) {
            unfinished = Arrays.copyOf(unfinished, 2 * count);
        }
        unfinished[count] = awaited;
        return count++;
    }

    private void writeContents(Object value, Shape shape) {
        if (++depth > DeepStack.SHALLOW && !deep) {
            throw new StackOverflowError();
        }
        writeName(shape.descriptor);
        try {
            shape.write(value, this);
        } catch (Refusal refusal) {
            throw refusal.leaving(shape, value.getClass());
        } catch (Throwable e) {
            throw shape.failure("write", e);
        }
        depth--;
    }

    private void writeName(Descriptor descriptor) {
        if (descriptor.tag != Tag.NEW_SHAPE) {
            sink.write(descriptor.tag);
            return;
        }
        int index = named.get(descriptor);
        if (index != Identities.ABSENT) {
            sink.write(Tag.KNOWN_SHAPE);
            sink.writeVarLong(index);
            return;
        }
        named.put(descriptor, named.size());
        if (dictionary == null) {
            sink.write(Tag.NEW_SHAPE);
            sink.writeBytes(descriptor.bytes);
        } else {
            dictionary.add(descriptor);
            sink.write(Tag.SHAPE_ID);
            sink.write(descriptor.bytes, 0, Descriptor.ID_BYTES);
        }
    }

    /** Ends an attempt at a value. It is an error so that it passes through the user's hooks. */
    static final class Restart extends Error {
        private static final long serialVersionUID = 1;

        Restart() {
            super(null, null, false, false);
        }
    }
}
