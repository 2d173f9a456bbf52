package io.dispatchery.task.shuffle.equality;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A part of an object, such as a field, a field of that, or a field in lower case. */
public final class Part {
    /** The object itself. */
    static final Part WHOLE = new Part();

    private final Step[] steps;

    private Part(Step... steps) {
        this.steps = steps;
    }

    /** The content of a field, which has been made accessible. */
    public static Part inField(Field field) {
        return new Part(new Step.Read(field));
    }

    /** The value of this part of the object, which is null if anything on the way to it is. */
    public @Nullable Object of(Object whole) {
        Object value = whole;
        for (int i = 0; i < steps.length && value != null; i++) {
            value = steps[i].apply(value);
        }
        return value;
    }

    Part then(Step step) {
        Step[] longer = Arrays.copyOf(steps, steps.length + 1);
        longer[steps.length] = step;
        return new Part(longer);
    }

    boolean isWithin(Part outer) {
        int length = outer.steps.length;
        return length <= steps.length && Arrays.equals(steps, 0, length, outer.steps, 0, length);
    }

    int depth() {
        return steps.length;
    }

    /** The last field on the way to this part, if there is one. */
    @Nullable
    Field field() {
        for (int i = steps.length - 1; i >= 0; i--) {
            if (steps[i] instanceof Step.Read read) {
                return read.field();
            }
        }
        return null;
    }

    /** Whether no code can change the value of this part. */
    boolean isConstant() {
        Field last = field();
        return last != null
                && (last.getType().isEnum() || JdkValues.isImmutable(last.getType()))
                && Arrays.stream(steps)
                        .allMatch(step -> !(step instanceof Step.Read read)
                                || Modifier.isFinal(read.field().getModifiers()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Part part && Arrays.equals(steps, part.steps);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(steps);
    }

    @Override
    public String toString() {
        return Arrays.stream(steps).map(Step::toString).collect(Collectors.joining("."));
    }
}
