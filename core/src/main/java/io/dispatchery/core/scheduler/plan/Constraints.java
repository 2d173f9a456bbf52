package io.dispatchery.core.scheduler.plan;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** The partitions of one stage that are launched one by one, each under its own constraint: retries and twins. */
final class Constraints {
    /** A retry keeps its constraint until the partition succeeds. */
    private final Map<Integer, Constraint> retries = new HashMap<>();

    private final Map<Integer, Constraint> offers = new HashMap<>();
    private final Map<Constraint, NavigableSet<Integer>> offersByConstraint = new LinkedHashMap<>();
    private int offeredRetries;

    void setRetry(int partition, Constraint constraint) {
        retries.put(partition, constraint);
    }

    boolean isRetry(int partition) {
        return retries.containsKey(partition);
    }

    void clear(int partition) {
        retries.remove(partition);
    }

    /** Offers a partition that has become ready, if it has a constraint. Returns whether it has. */
    boolean offerIfConstrained(int partition) {
        Constraint constraint = retries.getOrDefault(partition, Constraint.NONE);
        if (!constraint.isNone()) {
            offer(partition, constraint);
        }
        return !constraint.isNone();
    }

    void offer(int partition, Constraint constraint) {
        withdraw(partition);
        offers.put(partition, constraint);
        offersByConstraint
                .computeIfAbsent(constraint, absent -> new TreeSet<>())
                .add(partition);
        offeredRetries += constraint.twin() ? 0 : 1;
    }

    void withdraw(int partition) {
        Constraint constraint = offers.remove(partition);
        if (constraint != null) {
            offeredRetries -= constraint.twin() ? 0 : 1;
            Set<Integer> alike = requireNonNull(offersByConstraint.get(constraint));
            alike.remove(partition);
            if (alike.isEmpty()) {
                offersByConstraint.remove(constraint);
            }
        }
    }

    boolean isOffered(int partition) {
        return offers.containsKey(partition);
    }

    int offeredRetries() {
        return offeredRetries;
    }

    Set<Constraint> offered() {
        return offersByConstraint.keySet();
    }

    int first(Constraint constraint) {
        return requireNonNull(offersByConstraint.get(constraint)).first();
    }
}
