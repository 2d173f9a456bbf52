package io.dispatchery.core.scheduler;

import io.dispatchery.api.event.Event.AttemptStack;
import io.dispatchery.api.event.Event.StageSampled;
import io.dispatchery.core.protocol.Message.Profile;
import io.dispatchery.core.protocol.Message.Stack;
import io.dispatchery.core.scheduler.attempt.Attempt;
import io.dispatchery.core.scheduler.attempt.Attempts;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.outbox.Events;
import io.dispatchery.core.scheduler.plan.StageWork;
import java.util.Collection;
import java.util.concurrent.TimeUnit;

/** Takes in what executors have seen of their attempts' stacks, and says where an attempt is. */
final class Stacks {
    /** Listeners hear where an attempt is once it has run for this long. */
    private static final long NOTABLE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Attempts attempts;
    private final Events events;

    Stacks(Attempts attempts, Events events) {
        this.attempts = attempts;
        this.events = events;
    }

    void accept(ExecutorState executor, Stack stack) {
        Attempt attempt = attempts.setApart(executor, stack.attemptId(), 1);
        if (attempt == null) {
            return;
        }
        Stack before = attempt.stack();
        attempt.wasSeenAt(stack);
        boolean known = before != null
                && before.runNanos() >= NOTABLE_NANOS
                && before.state().equals(stack.state())
                && before.frames().equals(stack.frames());
        if (events.isListening() && stack.runNanos() >= NOTABLE_NANOS && !known) {
            events.add(new AttemptStack(
                    events.time(), attempt.describe(), stack.runNanos(), stack.state(), stack.frames()));
        }
    }

    void accept(Profile profile) {
        if (events.isListening()) {
            events.add(new StageSampled(events.time(), profile.stageId(), profile.stacks()));
        }
    }

    /** Lines to add to an explanation, with the stack of the stages' longest attempt, or nothing. */
    String ofLongest(Collection<StageWork> stages) {
        Attempt longest = null;
        long longestNanos = -1;
        for (StageWork work : stages) {
            for (Attempt attempt : attempts.originals(work.stage())) {
                Stack stack = attempt.stack();
                if (stack != null && stack.runNanos() > longestNanos) {
                    longest = attempt;
                    longestNanos = stack.runNanos();
                }
            }
        }
        return longest == null ? "" : of(longest);
    }

    /** Lines to add to a reason, with the attempt's latest stack, or nothing. */
    static String of(Attempt attempt) {
        Stack stack = attempt.stack();
        if (stack == null) {
            return "";
        }
        long nanos = stack.runNanos();
        long unit = nanos < 10 * NOTABLE_NANOS ? NOTABLE_NANOS / 10 : NOTABLE_NANOS;
        StringBuilder text = new StringBuilder("\nAfter " + Clock.describe(nanos - nanos % unit) + ", " + attempt
                + " on " + attempt.executor() + " was " + stack.state());
        stack.frames().forEach(frame -> text.append("\n\tat ").append(frame));
        return text.toString();
    }
}
