package io.dispatchery.testkit.simulator;

import io.dispatchery.api.backend.ExitCause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What goes wrong in a cluster. Each seed uses only some kinds, so that rare ones also meet without the common. */
final class Faults {
    private final World world;
    private final Cluster cluster;
    private final List<Consumer<SimulatedExecutor>> kinds = new ArrayList<>();

    Faults(World world, Cluster cluster) {
        this.world = world;
        this.cluster = cluster;
        List<Consumer<SimulatedExecutor>> all = List.of(
                this::crash,
                this::preempt,
                this::drain,
                this::remove,
                this::pause,
                this::pauseDriver,
                this::cut,
                this::delay,
                this::loseBlock,
                this::isolateExecutors);
        all.stream().filter(kind -> world.chance(0.4)).forEach(kinds::add);
    }

    void schedule(long nanos) {
        for (int faults = kinds.isEmpty() ? 0 : world.between(1, 12); faults > 0; faults--) {
            world.after(world.duration(nanos / 30, nanos), () -> {
                List<SimulatedExecutor> alive = cluster.alive();
                if (!alive.isEmpty()) {
                    world.pick(kinds).accept(world.pick(alive));
                }
            });
        }
    }

    private void crash(SimulatedExecutor victim) {
        cluster.referee.harmed();
        victim.die(ExitCause.failed("it crashed"));
    }

    private void preempt(SimulatedExecutor victim) {
        cluster.referee.takenAway(victim.id);
        victim.die(ExitCause.preempted("it was pre-empted"));
    }

    private void drain(SimulatedExecutor victim) {
        Duration notice = Duration.ofMillis(world.between(1, 1_000));
        cluster.referee.givenNotice(victim.id);
        if (world.chance(0.5)) {
            victim.node.run(() -> victim.control.drain(notice));
        } else {
            cluster.driver.run(scheduler -> scheduler.executorDraining(victim.id, notice));
        }
        world.after(notice.toNanos(), () -> preempt(victim));
    }

    private void remove(SimulatedExecutor victim) {
        cluster.driver.run(scheduler -> scheduler.removeExecutor(victim.id, "the user removed it"));
    }

    private void pause(SimulatedExecutor victim) {
        cluster.referee.harmed();
        victim.node.pause(world.duration(10 * World.MILLIS, 5 * World.SECONDS));
    }

    /** Often for longer than the executors' timeout, which must cost none of them its place. */
    private void pauseDriver(SimulatedExecutor unused) {
        cluster.driver.node.pause(world.duration(100 * World.MILLIS, 4 * World.SECONDS));
    }

    private void cut(SimulatedExecutor victim) {
        cluster.referee.harmed();
        victim.toDriver.cut(world.chance(0.5));
        victim.fromDriver.cut(world.chance(0.5));
    }

    private void delay(SimulatedExecutor victim) {
        cluster.referee.harmed();
        world.pick(List.of(victim.toDriver, victim.fromDriver)).delay(world.duration(World.MILLIS, 3 * World.SECONDS));
    }

    /** A damaged block fails its checksum, so to the state machines it is a lost one. */
    private void loseBlock(SimulatedExecutor victim) {
        if (!victim.blocks.isEmpty()) {
            cluster.referee.harmed();
            victim.blocks.remove(world.pick(List.copyOf(victim.blocks.keySet())));
        }
    }

    private void isolateExecutors(SimulatedExecutor unused) {
        cluster.referee.isolated();
        cluster.isolatedUntil = world.now() + world.duration(World.MILLIS, World.SECONDS);
    }
}
