package io.dispatchery.core.scheduler;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One incarnation of an executor. Once it has departed it never returns. */
final class ExecutorData {
    private static final long WAKE_UP_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

    final ExecutorInfo info;
    final long incarnation;
    final boolean embedded;
    final Link link;
    final AttemptTable attempts = new AttemptTable();
    private final Set<String> kinds;
    private final Map<String, Deque<String>> freeResources = new HashMap<>();

    /** What the current turn has for it. */
    List<Message> outbox = new ArrayList<>();

    boolean mustFlush;
    boolean flushOnReport;
    boolean flushOnAlarm;

    /** Whether it has had a launch since its last report. */
    boolean reportIsDue;

    /** How long its attempts were expected to run in all, when they were launched. */
    long expectedNanos;

    /** The cores of all its attempts, so above its slots while some are queued. */
    int usedCores;

    /** Whether it runs a suspect, and so nothing else. */
    boolean isolated;

    /** The stage of the attempt that is last in its queue. */
    @Nullable
    StageState lastQueued;

    /** How many alarms had gone off at its last report, or at the first launch after that. */
    long activeAtAlarm;

    /** The last tick before that. */
    long activeAt;

    long reservedInTurn = -1;
    boolean draining;
    boolean excluded;
    long excludedUntil;

    /** Its failures, since its last success, at tasks that then succeeded elsewhere. */
    int strikes;

    /** One of its blocks was found damaged when this was the next attempt's id, so those of earlier ones are in doubt. */
    long doubtfulBeforeAttempt;

    long lastSuccessId = -1;
    long lastHeard;
    long bytesHeard;
    long idleSince;

    boolean departed;

    /** Whether its departure counts against no output's budget: it was taken away, or it has suspects to answer. */
    boolean excused;

    /** Whether the backend has yet to say why it departed. */
    boolean underInquest;

    String departureReason = "";

    ExecutorData(RegisterExecutor registration, Link link, long now) {
        ExecutorInfo given = registration.info();
        this.info = new ExecutorInfo(
                given.id(),
                link.host(),
                given.address(),
                given.processId(),
                given.cores(),
                given.memoryBytes(),
                given.resources(),
                given.labels(),
                given.log());
        this.incarnation = registration.incarnation();
        this.embedded = registration.embedded();
        this.kinds = registration.kinds().keySet();
        this.link = link;
        this.lastHeard = now;
        this.idleSince = now;
        info.resources().forEach((name, addresses) -> freeResources.put(name, new ArrayDeque<>(addresses)));
    }

    String id() {
        return info.id();
    }

    Holder holder() {
        return new Holder(info.id(), info.address());
    }

    Set<String> kinds() {
        return kinds;
    }

    boolean takesWork() {
        return !departed && !draining && !isolated;
    }

    int freeCores() {
        return info.cores() - usedCores;
    }

    /** Whether it will be done with all that it has in less time than it takes to wake another executor. */
    boolean isAboutToIdle() {
        return expectedNanos <= WAKE_UP_NANOS;
    }

    /** Whether it could run an attempt of the stage if it had nothing else to do. */
    boolean suits(Stage stage) {
        return kinds.contains(stage.kind()) && hasLabels(stage.needs()) && capacity(stage.needs()) > 0;
    }

    private boolean hasLabels(Needs needs) {
        return needs.labels().isEmpty()
                || info.labels().entrySet().containsAll(needs.labels().entrySet());
    }

    /** How many attempts with these needs it can run at once. */
    int capacity(Needs needs) {
        return fitting(needs, info.cores(), 0, info.resources());
    }

    /** How many more attempts with these needs it can start now. */
    int room(Needs needs) {
        return isolated ? 0 : fitting(needs, freeCores(), attempts.size(), freeResources);
    }

    /** Whether only cores stand between it and an attempt with these needs. */
    boolean hasFreeResources(Needs needs) {
        return fitting(needs, info.cores(), 0, freeResources) > 0;
    }

    private static int fitting(Needs needs, int cores, int held, Map<String, ? extends Collection<String>> resources) {
        int count = needs.cores() == 0 ? Placement.MAX_CORELESS_ATTEMPTS - held : cores / needs.cores();
        if (!needs.resources().isEmpty()) {
            for (Map.Entry<String, Integer> need : needs.resources().entrySet()) {
                Collection<String> addresses = resources.get(need.getKey());
                count = Math.min(count, addresses == null ? 0 : addresses.size() / need.getValue());
            }
        }
        return Math.max(count, 0);
    }

    Map<String, List<String>> takeResources(Needs needs) {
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

    void returnResources(Map<String, List<String>> resources) {
        if (!resources.isEmpty()) {
            resources.forEach(
                    (name, addresses) -> requireNonNull(freeResources.get(name)).addAll(addresses));
        }
    }

    @Override
    public String toString() {
        return "executor " + info.id();
    }
}
