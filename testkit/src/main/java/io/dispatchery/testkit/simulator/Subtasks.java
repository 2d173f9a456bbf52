package io.dispatchery.testkit.simulator;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.control.Assignment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** The host's part in subtasks: it starts jobs for attempts, and cancels them when those are over. */
final class Subtasks {
    private final World world;
    private final Cluster cluster;

    /** How many levels of subtasks there are below each program that has any, by its number. */
    private final Map<Integer, Integer> levels = new HashMap<>();

    private int followed;

    Subtasks(World world, Cluster cluster) {
        this.world = world;
        this.cluster = cluster;
    }

    /** Each attempt of the stage will start children, and wait for them. */
    void addParent(Stage stage, int depth) {
        if (depth > 0) {
            levels.put(Program.numberIn(stage.payload()), depth);
        }
    }

    boolean isParent(Program program) {
        return levels.containsKey(program.number());
    }

    /** Whether the end of every parent has been told, once. */
    boolean isEmpty() {
        return followed == 0;
    }

    /** The request takes a while to reach the driver. Returns whether the attempt's children have all ended. */
    BooleanSupplier start(Program program, String executorId, Assignment attempt) {
        CompletableFuture<List<Long>> started = new CompletableFuture<>();
        cluster.driver.after(world.duration(World.MICROS, 20 * World.MILLIS), scheduler -> {
            List<Long> children = new ArrayList<>();
            scheduler
                    .follow(executorId, attempt.attemptId(), () -> endWithParent(children))
                    .ifPresent(parent -> {
                        followed++;
                        for (int count = world.between(1, 2); count > 0; count--) {
                            children.add(cluster.submit(child(program, parent).withParent(attempt.jobId())));
                        }
                    });
            started.complete(children);
        });
        return () -> started.isDone() && Collections.disjoint(cluster.referee.unfinished(), started.join());
    }

    /** A child needs no named resource, since its parent may hold the last. */
    private JobSpec child(Program program, JobSpec parent) {
        Stage stage =
                Program.stageFor(cluster.programs.size(), world.between(1, 2)).withCodeId(1 + program.number());
        cluster.programs.add(
                Program.plain(cluster.programs.size(), stage, world.duration(World.MICROS, 20 * World.MILLIS)));
        addParent(stage, world.between(0, requireNonNull(levels.get(program.number())) - 1));
        return JobSpec.of(stage)
                .withGroup(parent.group())
                .withWeight(parent.weight())
                .withPriority(world.chance(0.1) ? world.between(-1, 1) : parent.priority());
    }

    private void endWithParent(List<Long> children) {
        cluster.driver.after(world.duration(1, World.MILLIS), scheduler -> {
            followed--;
            for (long child : children) {
                cluster.referee.cancelling(child);
                scheduler.cancel(child);
            }
        });
    }
}
