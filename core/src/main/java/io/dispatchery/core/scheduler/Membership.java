package io.dispatchery.core.scheduler;

import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.Acknowledge;
import io.dispatchery.core.protocol.Message.Batch;
import io.dispatchery.core.protocol.Message.Recall;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The one table of registered executors, and what the current turn has for each. */
final class Membership {
    private static final Acknowledge ACKNOWLEDGE = new Acknowledge();

    private final Map<String, Integer> kinds;
    private final Alarm alarm;
    private final Clock clock;
    private final Map<String, ExecutorData> byId = new LinkedHashMap<>();
    private final Map<Link, ExecutorData> byLink = new HashMap<>();
    private final Set<ExecutorData> free = new LinkedHashSet<>();
    private final Set<ExecutorData> backlogged = new LinkedHashSet<>();
    private final Set<ExecutorData> recalling = new HashSet<>();
    private final List<ExecutorData> toFlush = new ArrayList<>();
    private final Set<ExecutorData> toFlushOnAlarm = new LinkedHashSet<>();

    Membership(Map<String, Integer> kinds, Alarm alarm, Clock clock) {
        this.clock = clock;
        this.alarm = alarm;
        this.kinds = kinds;
    }

    /** Why the executor may not register, or null if it may. */
    @Nullable
    String objection(RegisterExecutor registration) {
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

    void add(ExecutorData executor) {
        byId.put(executor.id(), executor);
        byLink.put(executor.link, executor);
        loadChanged(executor);
    }

    void remove(ExecutorData executor) {
        executor.departed = true;
        executor.outbox.clear();
        recalling.remove(executor);
        byId.remove(executor.id());
        byLink.remove(executor.link);
        loadChanged(executor);
    }

    @Nullable
    ExecutorData find(String id) {
        return byId.get(id);
    }

    @Nullable
    ExecutorData find(Link link) {
        return byLink.get(link);
    }

    /** Oldest first. */
    Collection<ExecutorData> all() {
        return byId.values();
    }

    /** Those that take work and have a free slot, the one that has waited longest first. */
    Set<ExecutorData> free() {
        return free;
    }

    /** Those that were asked to give attempts back, and have not answered. */
    Set<ExecutorData> recalling() {
        return recalling;
    }

    void recall(ExecutorData executor, int count) {
        backlogged.remove(executor);
        recalling.add(executor);
        send(executor, new Recall(count));
    }

    /** Those with more attempts than slots. */
    Set<ExecutorData> backlogged() {
        return backlogged;
    }

    void loadChanged(ExecutorData executor) {
        if (!executor.reportIsDue) {
            executor.activeAtAlarm = alarm.count();
            executor.activeAt = clock.now();
        }
        free.remove(executor);
        if (executor.takesWork() && executor.freeCores() > 0) {
            free.add(executor);
        }
        listIfBacklogged(executor);
    }

    void listIfBacklogged(ExecutorData executor) {
        if (executor.takesWork() && executor.freeCores() < 0) {
            backlogged.add(executor);
        } else {
            backlogged.remove(executor);
            executor.lastQueued = null;
        }
    }

    /** Sends the message at the end of this turn. */
    void send(ExecutorData executor, Message message) {
        sendLater(executor, message);
        flushThisTurn(executor);
    }

    void flushThisTurn(ExecutorData executor) {
        if (!executor.mustFlush) {
            executor.mustFlush = true;
            toFlush.add(executor);
        }
    }

    /** Sends the message with the next one, which is no later than the answer to the next heartbeat. */
    void sendLater(ExecutorData executor, Message message) {
        if (!executor.departed) {
            executor.outbox.add(message);
        }
    }

    /** Sends the message with the next one, or else in a moment. */
    void sendSoon(ExecutorData executor, Message message) {
        sendLater(executor, message);
        if (!executor.flushOnAlarm) {
            executor.flushOnAlarm = true;
            toFlushOnAlarm.add(executor);
            alarm.set();
        }
    }

    void alarm() {
        for (ExecutorData executor : toFlushOnAlarm) {
            if (executor.flushOnAlarm) {
                flushThisTurn(executor);
            }
        }
        toFlushOnAlarm.clear();
    }

    void acknowledge(ExecutorData executor) {
        send(executor, ACKNOWLEDGE);
    }

    void flush() {
        for (ExecutorData executor : toFlush) {
            executor.mustFlush = false;
            executor.flushOnReport = false;
            executor.flushOnAlarm = false;
            if (!executor.departed) {
                Batch batch = new Batch(executor.outbox);
                executor.outbox = new ArrayList<>();
                executor.link.send(batch);
            }
        }
        toFlush.clear();
    }
}
