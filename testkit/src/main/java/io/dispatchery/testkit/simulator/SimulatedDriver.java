package io.dispatchery.testkit.simulator;

import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.policy.SchedulingPolicy;
import io.dispatchery.core.scheduler.Scheduler;
import io.dispatchery.core.scheduler.environment.Effects;
import io.dispatchery.core.scheduler.environment.Setup;
import io.dispatchery.core.settings.SchedulerSettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The real scheduler, with its effects carried out in the simulated world. */
final class SimulatedDriver implements Effects {
    final Node node;
    final Scheduler scheduler;

    private final World world;
    private final Cluster cluster;
    private final boolean judged;

    SimulatedDriver(World world, Scenario scenario, Cluster cluster) {
        this.world = world;
        this.cluster = cluster;
        this.judged = scenario.judged();
        SchedulingPolicy policy = scenario.fair() ? job -> job.attempts() / job.weight() : job -> 0;
        this.scheduler = new Scheduler(
                new Setup(
                        scenario.settings(),
                        policy,
                        Map.of(Program.KIND, 1),
                        true,
                        scenario.sharedStore(),
                        scenario.listening(),
                        1L << 30),
                this);
        this.node = new Node(world, () -> {
            scheduler.endTurn();
            if (judged) {
                scheduler.checkInvariants();
            }
        });
        node.after(0, scheduler::start);
        node.repeat(SchedulerSettings.tickNanos(scenario.settings()), scheduler::tick);
    }

    void run(Consumer<Scheduler> event) {
        node.run(() -> event.accept(scheduler));
    }

    void after(long nanos, Consumer<Scheduler> event) {
        node.after(nanos, () -> event.accept(scheduler));
    }

    @Override
    public long nanoTime() {
        return world.now();
    }

    /** Unrelated to the passing of time, since nothing may depend on it. */
    @Override
    public Instant wallTime() {
        return Instant.ofEpochSecond(world.between(0, 1_000_000));
    }

    @Override
    public void setAlarm(long nanos) {
        after(nanos, Scheduler::alarm);
    }

    @Override
    public void askForProfile(WaitingTasks tasks) {
        cluster.askForProfile(tasks);
    }

    @Override
    public void startExecutor(String executorId, @Nullable ExecutorProfile profile, List<String> avoidedNodes) {
        cluster.start(executorId, profile);
    }

    @Override
    public void stopExecutor(String executorId) {
        cluster.stop(executorId);
    }

    @Override
    public void clusterChanged() {}

    @Override
    public void evicted(Stage resident, String reason) {
        node.after(0, () -> resident.onEviction().accept(reason));
    }

    @Override
    public void publish(List<Event> events) {
        if (judged) {
            List<Event> single = new ArrayList<>();
            events.forEach(event -> event.expand(single::add));
            cluster.referee.hear(single);
        }
    }

    /** A listener falls behind for 20 ms in every 130. */
    @Override
    public boolean listenersAreBehind() {
        return judged && TimeUnit.NANOSECONDS.toMillis(world.now()) % 130 >= 110;
    }

    @Override
    public void warn(String line) {}

    @Override
    public void inform(String line) {}
}
