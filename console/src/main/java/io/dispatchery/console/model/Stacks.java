package io.dispatchery.console.model;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.Event;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** Where a stage's long attempts were last seen. Those that still run are kept first, and then the longest. */
final class Stacks extends Recent.Value {
    private static final int MOST = 20;

    private final Map<Long, Stack> byAttempt = new HashMap<>();
    private final Predicate<AttemptInfo> running;

    private record Stack(AttemptInfo attempt, long time, long runNanos, String state, String frames) {}

    Stacks(Predicate<AttemptInfo> running) {
        this.running = running;
    }

    void add(long time, Event.AttemptStack event) {
        if (!Text.isName(event.attempt().executorId())) {
            return;
        }
        String frames = Text.stackTrace(String.join("\n", event.frames()));
        byAttempt.put(
                event.attempt().id(),
                new Stack(event.attempt(), time, event.runNanos(), Text.reason(event.state()), frames));
        if (byAttempt.size() > MOST) {
            // A stack that stays the same is not sent again, so an attempt that still runs has run for longer than it
            // says.
            Comparator<Stack> byWorth = Comparator.comparing(this::runs)
                    .thenComparingLong(stack -> stack.runNanos() / 1000 + (runs(stack) ? time - stack.time() : 0));
            byAttempt.values().remove(Collections.min(byAttempt.values(), byWorth));
        }
    }

    boolean has(long attempt) {
        return byAttempt.containsKey(attempt);
    }

    /** Adds the stack of an attempt that it {@linkplain #has has} to that attempt's view. */
    Json addTo(Json view, long attempt) {
        Stack stack = Objects.requireNonNull(byAttempt.get(attempt));
        String ownFrame =
                stack.frames().lines().filter(Profile::isOwn).findFirst().orElse(null);
        return view.put("state", stack.state()).put("frames", stack.frames()).put("ownFrame", ownFrame);
    }

    @Override
    long bytes() {
        long bytes = 300;
        for (Stack stack : byAttempt.values()) {
            bytes += 1_000 + Text.bytes(stack.state()) + Text.bytes(stack.frames());
        }
        return bytes;
    }

    @Override
    boolean active() {
        return byAttempt.values().stream().anyMatch(this::runs);
    }

    private boolean runs(Stack stack) {
        return running.test(stack.attempt());
    }
}
