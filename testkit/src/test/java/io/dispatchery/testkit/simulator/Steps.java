package io.dispatchery.testkit.simulator;

import java.util.Collection;

/** Counts the steps of the code that a {@link CountingLoader} has loaded. For one thread at a time. */
public final class Steps {
    private static long count;

    private Steps() {}

    static long during(Runnable work) {
        long before = count;
        work.run();
        return count - before;
    }

    public static void one() {
        count++;
    }

    public static void add(int steps) {
        count += steps;
    }

    public static void addSizeOf(Collection<?> elements) {
        count += elements.size();
    }
}
