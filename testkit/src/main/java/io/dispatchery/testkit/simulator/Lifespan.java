package io.dispatchery.testkit.simulator;

import java.util.List;
import java.util.function.Consumer;

/**
 * How long every executor of a cluster lasts, even after the other faults have stopped.
 *
 * @param tasks the attempt at whose start it meets its end, or zero
 * @param nanos its time limit, or zero
 */
record Lifespan(int tasks, long nanos, Consumer<SimulatedExecutor> end) {
    static final Lifespan UNLIMITED = new Lifespan(0, 0, executor -> {});

    static Lifespan pick(World world) {
        if (world.chance(0.8)) {
            return UNLIMITED;
        }
        Consumer<SimulatedExecutor> end =
                world.pick(List.of(SimulatedExecutor::crash, SimulatedExecutor::preempt, SimulatedExecutor::drain));
        return world.chance(0.5)
                ? new Lifespan(world.between(1, 15), 0, end)
                : new Lifespan(0, world.duration(100 * World.MILLIS, 2 * World.SECONDS), end);
    }
}
