package io.dispatchery.core.serializer.graph;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.task.PermanentFailureException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Applies the JVM's deserialization filter to one value, as an {@link ObjectInputStream} would to one stream. */
final class SerialFilter {
    private final ObjectInputFilter filter;
    private final ByteSource source;
    private final long start;

    private SerialFilter(ObjectInputFilter filter, ByteSource source) {
        this.filter = filter;
        this.source = source;
        this.start = source.consumed();
    }

    /** Returns null if there is no filter. It is sought for each value, since a factory may go by the thread. */
    static @Nullable SerialFilter current(ByteSource source) {
        ObjectInputFilter filter = ObjectInputFilter.Config.getSerialFilterFactory()
                .apply(null, ObjectInputFilter.Config.getSerialFilter());
        return filter == null ? null : new SerialFilter(filter, source);
    }

    static void checkNow(Class<?> type) {
        SerialFilter filter = current(new ByteSource(new byte[0]));
        if (filter != null) {
            filter.check(type, -1, 1, 0);
        }
    }

    /** Asks about the class and each of its serializable superclasses. */
    void check(Class<?> type, long arrayLength, long depth, long references) {
        Class<?> level = type;
        do {
            ask(new Question(level, arrayLength, Math.max(1, depth), references, source.consumed() - start));
            level = level.getSuperclass();
        } while (level != null && Serializable.class.isAssignableFrom(level));
    }

    private void ask(Question question) {
        RuntimeException cause = null;
        try {
            ObjectInputFilter.Status status = filter.checkInput(question);
            if (status != null && status != ObjectInputFilter.Status.REJECTED) {
                return;
            }
        } catch (RuntimeException e) {
            cause = e;
        }
        throw new PermanentFailureException(
                "cannot read " + question.serialClass.getTypeName()
                        + (question.arrayLength < 0 ? "" : " of length " + question.arrayLength)
                        + ": the JVM's serial filter \"" + filter + "\" rejects it, at depth " + question.depth
                        + " after " + question.references + " objects and " + question.streamBytes
                        + " bytes. Allow it in jdk.serialFilter, or do not send it",
                cause);
    }

    private record Question(Class<?> serialClass, long arrayLength, long depth, long references, long streamBytes)
            implements ObjectInputFilter.FilterInfo {}
}
