package io.dispatchery.testkit.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.IntFunction;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An event costs what it changes. The scheduler's steps are counted, so nothing here depends on the machine's speed. */
class CostTest {
    private static final int SIZE = 300;
    private static final int FACTOR = 10;

    /** This leaves room for the logarithm of a sorted set. */
    private static final double MOST_GROWTH = 1.5;

    private static final ClassLoader COUNTING = new CountingLoader();

    @ParameterizedTest
    @EnumSource
    void tenTimesTheLoadCostsAboutTenTimesTheSteps(Load load) throws ReflectiveOperationException {
        double small = stepsForEach(load, SIZE);
        double large = stepsForEach(load, FACTOR * SIZE);
        assertThat(small).as("steps are counted").isGreaterThan(10);
        assertThat(large)
                .as("steps for each of %s, against %.0f at a tenth of the size", load, small)
                .isLessThan(MOST_GROWTH * small);
    }

    @SuppressWarnings("unchecked") // The copy of a load has only the JDK's types in common with this class.
    private static double stepsForEach(Load load, int size) throws ReflectiveOperationException {
        Object copy =
                COUNTING.loadClass(Load.class.getName()).getField(load.name()).get(null);
        return (double) Steps.during(((IntFunction<Runnable>) copy).apply(size)) / size;
    }
}
