package io.dispatchery.core.serializer.jdk;

import io.dispatchery.core.serializer.graph.CompositeShape;
import io.dispatchery.core.serializer.graph.Descriptor;
import io.dispatchery.core.serializer.graph.Shape;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A class of the JDK that is taken apart and made again through its public methods. */
@SuppressWarnings("NullAway") // Parts may be null, which NullAway cannot follow through generic functions.
final class JdkShape<T> extends CompositeShape {
    private final boolean frozen;
    private final Function<T, Object[]> splitter;
    private final Function<Object[], Object> joiner;

    private JdkShape(
            String name,
            Descriptor descriptor,
            Identity identity,
            boolean frozen,
            Function<T, Object[]> splitter,
            Function<Object[], Object> joiner) {
        super(name, null, descriptor, identity);
        this.frozen = frozen;
        this.splitter = splitter;
        this.joiner = joiner;
    }

    /** The shape of objects that can change only through their parts. */
    static <T> Shape frozen(
            String name, Descriptor descriptor, Function<T, Object[]> splitter, Function<Object[], Object> joiner) {
        return new JdkShape<>(name, descriptor, Identity.AFTER_CONTENTS, true, splitter, joiner);
    }

    /** The same, for objects that hold one other object and never look at it. */
    static <T> Shape holder(
            String name, Descriptor descriptor, Function<T, Object[]> splitter, Function<Object[], Object> joiner) {
        return new JdkShape<>(name, descriptor, Identity.ON_DEMAND, true, splitter, joiner);
    }

    static <T> Shape mutable(
            String name, Descriptor descriptor, Function<T, Object[]> splitter, Function<Object[], Object> joiner) {
        return new JdkShape<>(name, descriptor, Identity.AFTER_CONTENTS, false, splitter, joiner);
    }

    static Object[] parts(@Nullable Object... parts) {
        return parts;
    }

    @Override
    @SuppressWarnings("unchecked") // A shape is given only objects of the classes that it was found for.
    protected @Nullable Object[] split(Object value) {
        return splitter.apply((T) value);
    }

    @Override
    protected Object join(@Nullable Object[] parts) {
        return joiner.apply(parts);
    }

    @Override
    public @Nullable Object @Nullable [] frozenParts(Object value) {
        return frozen ? split(value) : null;
    }
}
