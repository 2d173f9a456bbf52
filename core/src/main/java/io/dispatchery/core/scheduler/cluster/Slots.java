package io.dispatchery.core.scheduler.cluster;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.Needs;
import io.dispatchery.core.scheduler.environment.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The cores and named resources of one executor, and how much of them its attempts hold, queued ones included. What
 * residents hold will not come free soon, so it counts as if the executor did not have it.
 */
public final class Slots {
    /** How many attempts that take no core one executor may hold. */
    private static final int MAX_CORELESS_ATTEMPTS = 10_000;

    private final ExecutorInfo info;
    private final Clock clock;
    private final Map<String, Deque<String>> freeResources = new HashMap<>();
    private final Map<String, List<String>> ownResources = new HashMap<>();
    private int cores;
    private int residents;
    private int attempts;
    private int corelessAttempts;
    private int suspendedAttempts;
    private int usedCores;
    private long progressAt;

    Slots(ExecutorInfo info, Clock clock) {
        this.info = info;
        this.clock = clock;
        this.cores = info.cores();
        this.progressAt = clock.now();
        for (Map.Entry<String, List<String>> resource : info.resources().entrySet()) {
            freeResources.put(resource.getKey(), new ArrayDeque<>(resource.getValue()));
            ownResources.put(resource.getKey(), new ArrayList<>(resource.getValue()));
        }
    }

    public int cores() {
        return cores;
    }

    /** The result is negative while attempts wait in the executor's queue. */
    public int freeCores() {
        return cores - usedCores;
    }

    public int attempts() {
        return attempts;
    }

    /** Whether an attempt has given up its cores, and may be waiting for one that is yet to be placed. */
    public boolean hasSuspended() {
        return suspendedAttempts > 0;
    }

    public boolean isIdle() {
        return attempts == 0;
    }

    /** For how long the executor has held no attempt. */
    public long idleNanos() {
        return attempts == 0 ? clock.now() - progressAt : 0;
    }

    /** How long ago an attempt last left the executor, or else it registered. */
    long nanosSinceProgress() {
        return clock.now() - progressAt;
    }

    /** How many attempts with these needs can run at once. */
    public int capacity(Needs needs) {
        return fitting(needs, cores, 0, ownResources);
    }

    /** Whether an attempt with these needs could run if there were no residents. */
    boolean isLargeEnoughFor(Needs needs) {
        return fitting(needs, info.cores(), 0, info.resources()) > 0;
    }

    /** How many more attempts with these needs can start now. */
    public int room(Needs needs) {
        return fitting(needs, freeCores(), corelessAttempts, freeResources);
    }

    /** Whether only cores stand in the way of an attempt with these needs. */
    public boolean hasFreeResources(Needs needs) {
        return fitting(needs, cores, 0, freeResources) > 0;
    }

    private static int fitting(
            Needs needs, int cores, int coreless, Map<String, ? extends Collection<String>> resources) {
        int count = needs.cores() == 0 ? MAX_CORELESS_ATTEMPTS - coreless : cores / needs.cores();
        if (!needs.resources().isEmpty()) {
            for (Map.Entry<String, Integer> need : needs.resources().entrySet()) {
                Collection<String> addresses = resources.get(need.getKey());
                count = Math.min(count, addresses == null ? 0 : addresses.size() / need.getValue());
            }
        }
        return Math.max(count, 0);
    }

    /** Takes what these attempts need, and returns their resources' addresses. Attempts with resources come alone. */
    public Map<String, List<String>> take(Needs needs, int count) {
        add(needs, count);
        if (needs.resources().isEmpty()) {
            return Map.of();
        }
        Map<String, List<String>> taken = new TreeMap<>();
        needs.resources().forEach((name, amount) -> {
            Deque<String> free = requireNonNull(freeResources.get(name));
            taken.put(name, Stream.generate(free::remove).limit(amount).toList());
        });
        return taken;
    }

    /** Gives back what {@link #take} took. */
    public void free(Needs needs, int count, Map<String, List<String>> addresses) {
        add(needs, -count);
        progressAt = clock.now();
        if (!addresses.isEmpty()) {
            addresses.forEach(
                    (name, freed) -> requireNonNull(freeResources.get(name)).addAll(freed));
        }
    }

    public int residents() {
        return residents;
    }

    /** Sets aside what an attempt has just given back. */
    public void addResident(Needs needs, Map<String, List<String>> addresses) {
        residents++;
        cores -= needs.cores();
        addresses.forEach((name, held) -> held.forEach(address -> {
            requireNonNull(ownResources.get(name)).remove(address);
            requireNonNull(freeResources.get(name)).remove(address);
        }));
    }

    public void removeResident(Needs needs, Map<String, List<String>> addresses) {
        residents--;
        cores += needs.cores();
        addresses.forEach((name, held) -> requireNonNull(ownResources.get(name)).addAll(held));
        free(needs, 0, addresses);
    }

    /** How many addresses of the resource no resident holds. */
    public int count(String resource) {
        return ownResources.getOrDefault(resource, List.of()).size();
    }

    /** This many more attempts with these needs have given up their cores, or fewer. */
    public void addSuspended(Needs needs, int count) {
        suspendedAttempts += count;
        usedCores -= count * needs.cores();
    }

    private void add(Needs needs, int count) {
        attempts += count;
        usedCores += count * needs.cores();
        corelessAttempts += needs.cores() == 0 ? count : 0;
    }
}
