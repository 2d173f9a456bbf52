package io.dispatchery.core.serializer.graph;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.PermanentFailureException;
import java.io.NotSerializableException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** How the objects of one class are written and read. Thread-safe. */
public abstract class Shape {
    protected static final Object[] NO_PARTS = {};

    /** How references to an object are treated. */
    public enum Identity {
        /** The reader has the object before its contents, so a cycle can lead back to it. */
        BEFORE_CONTENTS,
        /** The object is made from its contents, so a cycle cannot lead back to it. */
        AFTER_CONTENTS,
        /** The object is made from contents that it does not look at, so a cycle may make it early. */
        ON_DEMAND,
        /** The reader finds the one object that there is, so no reference is needed. */
        CONSTANT
    }

    /** What errors call this kind of object. */
    public final String name;
    /** The class that the serial filter is asked about before an object is made, if the shape has just one. */
    public final @Nullable Class<?> type;

    public final Descriptor descriptor;
    public final Identity identity;

    protected Shape(String name, @Nullable Class<?> type, Descriptor descriptor, Identity identity) {
        this.name = name;
        this.type = type;
        this.descriptor = descriptor;
        this.identity = identity;
    }

    protected Shape(Class<?> type, String layout, Identity identity) {
        this(type.getTypeName(), type, Descriptor.of(type, layout), identity);
    }

    public abstract void write(Object value, GraphWriter out) throws Throwable;

    /** A shape whose identity comes before its contents first gives the new object to {@link GraphReader#started}. */
    public abstract @Nullable Object read(GraphReader in) throws Throwable;

    /** The objects through which alone this one could change, or null if it may change by itself. */
    public @Nullable Object @Nullable [] frozenParts(Object value) throws Throwable {
        return null;
    }

    /** What reading would make of the object, or the object itself if nothing in it can change. */
    public Object copy(Object value, GraphCopier copier) throws Throwable {
        return copier.sharesAll(frozenParts(value)) ? value : copier.giveUp(value);
    }

    /** What is written in this object's place. */
    public @Nullable Object replace(Object value) throws Throwable {
        return value;
    }

    /** The shape that writes an object which is not replaced. */
    public Shape withoutReplacement() {
        return this;
    }

    /** Throws the failure itself if it already says enough, and otherwise returns an error that names this shape. */
    final DispatcheryException failure(String action, Throwable thrown) {
        Throwable cause = thrown instanceof InvocationTargetException call ? call.getTargetException() : thrown;
        // Some of the JDK's hooks throw InternalError at damaged data.
        if (cause instanceof Error error
                && (error instanceof GraphWriter.Restart
                        || (error instanceof VirtualMachineError && !(error instanceof InternalError)))) {
            throw error;
        }
        if (cause instanceof Refusal
                || cause instanceof DispatcheryException
                || cause instanceof CancellationException
                || (cause instanceof UncheckedIOException && action.equals("read"))) {
            throw (RuntimeException) cause;
        }
        String message = "cannot " + action + " " + name + ": " + cause;
        return cause instanceof NotSerializableException
                ? new PermanentFailureException(message, cause)
                : new DispatcheryException(message, cause);
    }
}
