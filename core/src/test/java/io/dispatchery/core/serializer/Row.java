package io.dispatchery.core.serializer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.Function;
import java.util.function.Predicate;

/** A value, and what must be true of it when it has arrived. */
record Row(String name, Object value, Predicate<Object> intact) {
    @SuppressWarnings("unchecked")
    static <T> Row check(String name, T value, Predicate<T> intact) {
        return new Row(name, value, arrived -> intact.test((T) arrived));
    }

    /** Arrives equal, and of the same class. */
    static Row same(String name, Object value) {
        return check(name, value, arrived -> arrived.equals(value) && arrived.getClass() == value.getClass());
    }

    /** Arrives equal. */
    static Row equal(String name, Object value) {
        return check(name, value, value::equals);
    }

    /** Arrives of the same class, and prints the same. */
    static Row printed(String name, Object value) {
        return check(
                name,
                value,
                arrived -> arrived.toString().equals(value.toString()) && arrived.getClass() == value.getClass());
    }

    static <A> Row function(String name, Samples.Fn<A, ?> function, A argument, Object result) {
        return Row.<Function<A, ?>>check(name, function, arrived -> result.equals(arrived.apply(argument)));
    }

    void verify(Object arrived) {
        assertThat(intact.test(arrived)).as("%s arrives intact", name).isTrue();
    }

    @Override
    public String toString() {
        return name;
    }
}
