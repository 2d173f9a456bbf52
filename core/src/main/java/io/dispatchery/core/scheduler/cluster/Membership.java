package io.dispatchery.core.scheduler.cluster;

import io.dispatchery.api.job.Needs;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.ExecutorLink;
import io.dispatchery.core.scheduler.outbox.Outboxes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The one table of registered executors. */
public final class Membership {
    private final Map<String, Integer> kinds;
    private final Outboxes outboxes;
    private final Clock clock;
    private final Map<String, ExecutorState> byId = new LinkedHashMap<>();
    private final Map<ExecutorLink, ExecutorState> byLink = new HashMap<>();
    private final Set<ExecutorState> excluded = new HashSet<>();
    private final List<ExecutorState> changed = new ArrayList<>();

    public Membership(Map<String, Integer> kinds, Outboxes outboxes, Clock clock) {
        this.kinds = kinds;
        this.outboxes = outboxes;
        this.clock = clock;
    }

    /** Why the executor may not register, or null if it may. */
    public @Nullable String objection(RegisterExecutor registration) {
        if (byId.containsKey(registration.info().id())) {
            return "Duplicate executor ID: " + registration.info().id();
        }
        for (Map.Entry<String, Integer> kind : registration.kinds().entrySet()) {
            Integer ours = kinds.get(kind.getKey());
            if (ours != null && !ours.equals(kind.getValue())) {
                return "the task kind \"" + kind.getKey() + "\" has version " + kind.getValue()
                        + " on the executor and " + ours + " on the driver; give both the same jar";
            }
        }
        return null;
    }

    public ExecutorState add(RegisterExecutor registration, ExecutorLink link) {
        ExecutorState executor = new ExecutorState(registration, link, outboxes.open(link), clock);
        byId.put(executor.id(), executor);
        byLink.put(link, executor);
        changed.add(executor);
        return executor;
    }

    /** Gives the executor no more work. Returns whether it was serving until now. */
    public boolean startDraining(ExecutorState executor) {
        if (executor.life() != ExecutorState.Life.SERVING) {
            return false;
        }
        executor.moveOnTo(ExecutorState.Life.DRAINING);
        changed.add(executor);
        return true;
    }

    /** Ends the executor's connection, and forgets it. */
    public void remove(ExecutorState executor, String reason) {
        executor.moveOnTo(ExecutorState.Life.GONE);
        executor.outbox().close(reason);
        byId.remove(executor.id());
        byLink.remove(executor.link());
        changed.add(executor);
    }

    /** For this long, the executor gets only work that no other can run. Returns false if that was so already. */
    public boolean exclude(ExecutorState executor, long nanos) {
        if (!excluded.add(executor)) {
            return false;
        }
        changed.add(executor);
        clock.after(nanos, () -> {
            excluded.remove(executor);
            changed.add(executor);
        });
        return true;
    }

    /** A resident has come or gone, so the executor may suit other tasks than before. */
    public void capacityChanged(ExecutorState executor) {
        changed.add(executor);
    }

    /** The executors that tasks of this kind and with these needs may go to, oldest first. */
    public List<ExecutorState> eligible(String kind, Needs needs) {
        List<ExecutorState> trusted = new ArrayList<>();
        List<ExecutorState> lastResort = new ArrayList<>();
        for (ExecutorState executor : byId.values()) {
            if (executor.isOpenTo(needs) && executor.suits(kind, needs)) {
                (excluded.contains(executor) ? lastResort : trusted).add(executor);
            }
        }
        return trusted.isEmpty() ? lastResort : trusted;
    }

    /** Whether the executor takes work, and is not excluded. */
    public boolean isTrusted(ExecutorState executor) {
        return executor.life() == ExecutorState.Life.SERVING && !excluded.contains(executor);
    }

    /** Takes out the executors that have come, gone, or had their standing in {@link #eligible} changed. */
    public List<ExecutorState> takeChanged() {
        if (changed.isEmpty()) {
            return List.of();
        }
        List<ExecutorState> taken = List.copyOf(changed);
        changed.clear();
        return taken;
    }

    public @Nullable ExecutorState find(String id) {
        return byId.get(id);
    }

    public @Nullable ExecutorState find(ExecutorLink link) {
        return byLink.get(link);
    }

    /** The executors that have not left, oldest first. */
    public Collection<ExecutorState> all() {
        return byId.values();
    }
}
