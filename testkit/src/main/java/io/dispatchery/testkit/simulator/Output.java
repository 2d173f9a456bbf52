package io.dispatchery.testkit.simulator;

import java.util.List;

/** What one attempt computed, and from what. It stands in for data: the value depends on every value before it. */
record Output(Program program, int partition, long value, List<Output> inputs) {
    private static final long NOTHING = 0;

    /** The salt is what a task that is not deterministic drew, and otherwise zero. */
    static Output compute(Program program, int partition, long salt, List<Output> inputs) {
        long value = mix(mix(mix(1, program.number()), partition), salt);
        for (Output input : inputs) {
            value = mix(value, input.value);
        }
        return new Output(program, partition, value, inputs);
    }

    /** What a reader gets of an output that has no block. It cannot tell which run that was. */
    static Output nothing(Program program, int partition) {
        return new Output(program, partition, NOTHING, List.of());
    }

    private static long mix(long state, long next) {
        long z = (state ^ Long.rotateLeft(next, 29)) * 0x9E3779B97F4A7C15L + next;
        return z ^ (z >>> 31);
    }

    Task task() {
        return new Task(program.number(), partition);
    }

    boolean isNothing() {
        return value == NOTHING;
    }

    /** Whether it has no block. That follows from the value, so it may differ between two runs of a task. */
    boolean isEmpty() {
        return Math.floorMod(value, 100) < program.percentEmpty();
    }

    /** Whether it adds to an accumulator. That follows from the value too. */
    boolean counts() {
        return Math.floorMod(value / 100, 100) < program.percentCounting();
    }

    /** The checksum of its block, which is all that readers see of it. */
    long checksum() {
        return isEmpty() ? NOTHING : value;
    }

    @Override
    public String toString() {
        return "task " + partition + " of " + program.stage();
    }
}
