package io.dispatchery.testkit.simulator;

import java.util.List;

/** What one attempt computed, and from what. It stands in for data: the value depends on every value before it. */
record Output(Program program, int partition, long value, List<Output> inputs) {
    /** The salt is what a task that is not deterministic drew, and otherwise zero. */
    static Output compute(Program program, int partition, long salt, List<Output> inputs) {
        long value = mix(mix(mix(1, program.number()), partition), salt);
        for (Output input : inputs) {
            value = mix(value, input.value);
        }
        return new Output(program, partition, value, inputs);
    }

    private static long mix(long state, long next) {
        long z = (state ^ Long.rotateLeft(next, 29)) * 0x9E3779B97F4A7C15L + next;
        return z ^ (z >>> 31);
    }

    @Override
    public String toString() {
        return "task " + partition + " of " + program.stage();
    }
}
