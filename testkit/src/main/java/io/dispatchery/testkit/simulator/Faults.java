package io.dispatchery.testkit.simulator;

import io.dispatchery.api.block.BlockId;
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
                SimulatedExecutor::crash,
                this::crashAgainAndAgain,
                SimulatedExecutor::preempt,
                SimulatedExecutor::drain,
                this::breakDown,
                this::remove,
                this::resize,
                this::outage,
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

    /** The executors that the victim's tasks go to next are likely to crash too, which makes suspects of those. */
    private void crashAgainAndAgain(SimulatedExecutor victim) {
        victim.crash();
        world.after(world.duration(50 * World.MILLIS, 300 * World.MILLIS), () -> {
            List<SimulatedExecutor> busy =
                    cluster.alive().stream().filter(SimulatedExecutor::isBusy).toList();
            if (!busy.isEmpty() && world.fault(0.7)) {
                crashAgainAndAgain(world.pick(busy));
            }
        });
    }

    private void breakDown(SimulatedExecutor victim) {
        victim.breakDown(world.duration(10 * World.MILLIS, World.SECONDS));
    }

    private void remove(SimulatedExecutor victim) {
        cluster.referee.harmed(victim.id, Fate.Harm.TAKEN_AWAY);
        cluster.driver.run(scheduler -> scheduler.removeExecutor(victim.id, "the user removed it"));
    }

    /** Any executor may be the one that is drained. */
    private void resize(SimulatedExecutor unused) {
        int most = world.between(1, 5);
        int least = world.between(0, most);
        cluster.resize(least, most);
    }

    /** The victim's loss makes the driver ask for an executor while the host has none. */
    private void outage(SimulatedExecutor victim) {
        cluster.beginOutage(world.duration(World.SECONDS, 8 * World.SECONDS));
        victim.preempt();
    }

    private void pause(SimulatedExecutor victim) {
        cluster.referee.harmed(victim.id, Fate.Harm.PAUSED);
        victim.node.pause(world.duration(10 * World.MILLIS, 5 * World.SECONDS));
    }

    /** Often for longer than the executors' timeout, which must cost none of them its place. */
    private void pauseDriver(SimulatedExecutor unused) {
        cluster.driver.node.pause(world.duration(100 * World.MILLIS, 4 * World.SECONDS));
    }

    private void cut(SimulatedExecutor victim) {
        cluster.referee.harmed(victim.id, Fate.Harm.BAD_LINK);
        victim.toDriver.cut(world.chance(0.5));
        victim.fromDriver.cut(world.chance(0.5));
    }

    private void delay(SimulatedExecutor victim) {
        cluster.referee.harmed(victim.id, Fate.Harm.BAD_LINK);
        world.pick(List.of(victim.toDriver, victim.fromDriver)).delay(world.duration(World.MILLIS, 3 * World.SECONDS));
    }

    /** A damaged block fails its checksum, so to the state machines it is a lost one. */
    private void loseBlock(SimulatedExecutor victim) {
        if (!victim.blocks.isEmpty()) {
            BlockId block = world.pick(List.copyOf(victim.blocks.keySet()));
            victim.blocks.remove(block);
            cluster.executors.values().stream()
                    .filter(executor -> executor.blocks == victim.blocks && executor.wrote(block))
                    .forEach(writer -> cluster.referee.harmed(writer.id, Fate.Harm.BAD_BLOCKS));
        }
    }

    private void isolateExecutors(SimulatedExecutor unused) {
        cluster.isolatedUntil = world.now() + world.duration(World.MILLIS, World.SECONDS);
    }
}
