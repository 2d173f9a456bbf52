package io.dispatchery.core.executor;

import com.google.common.primitives.Longs;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.Profile;
import io.dispatchery.core.protocol.Message.Stack;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Looks at the stacks of running attempts. It tells the driver where the long ones are and, while someone listens, keeps a
 * profile of each stage. Reports grow rarer with age, so a long run sends few. Thread-safe.
 */
final class StackSampler {
    private static final long FIRST_STACK_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long LONGEST_STACK_PAUSE = TimeUnit.SECONDS.toNanos(5);
    private static final long FIRST_PROFILE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long LONGEST_PROFILE_PAUSE = TimeUnit.MINUTES.toNanos(1);

    /** Only so many of a stage's attempts, those that have run longest, report their stacks. */
    private static final int STACKS_PER_STAGE = 4;

    /** Taking a stack may stop the JVM for a moment, so one round takes no more than this many for each purpose. */
    private static final int STACKS_PER_ROUND = 8;

    private final Consumer<Message> driver;

    private volatile List<AttemptThread> running = List.of();
    private volatile boolean profiling;

    // Guarded by this object.
    private final Map<Long, StageProfile> profiles = new HashMap<>();

    /** When each attempt that may report its stack is next to do so. Only rounds use it. */
    private Map<AttemptThread, Long> stacksDue = Map.of();

    private static final class StageProfile {
        final long startedAt;
        long dueAt;
        Map<List<String>, Integer> unsent = new HashMap<>();

        StageProfile(long now) {
            startedAt = now;
            dueAt = now + FIRST_PROFILE_NANOS;
        }
    }

    StackSampler(Consumer<Message> driver) {
        this.driver = driver;
    }

    /** Says which attempts run now, and whether their stages' profiles are wanted. */
    void watch(List<AttemptThread> attempts, boolean withProfiles) {
        profiling = withProfiles;
        running = attempts;
    }

    /** One round, which may take some milliseconds. Only one thread calls this. */
    void sample() {
        if (running.isEmpty() && stacksDue.isEmpty()) {
            return;
        }
        List<AttemptThread> onThreads = new ArrayList<>();
        for (AttemptThread attempt : running) {
            if (attempt.name()) {
                onThreads.add(attempt);
            }
        }
        long now = System.nanoTime();
        onThreads.sort(Comparator.comparingLong(attempt -> attempt.enteredAt() - now));
        reportStacks(onThreads, now);
        if (profiling) {
            Collections.shuffle(onThreads);
            onThreads.stream().limit(STACKS_PER_ROUND).forEach(attempt -> addToProfile(attempt, now));
            sendDueProfiles(now);
        }
    }

    private void reportStacks(List<AttemptThread> oldestFirst, long now) {
        Map<AttemptThread, Long> due = new HashMap<>();
        Map<Long, Integer> seenOfStage = new HashMap<>();
        int taken = 0;
        for (AttemptThread attempt : oldestFirst) {
            if (seenOfStage.merge(attempt.stageId(), 1, Integer::sum) <= STACKS_PER_STAGE) {
                long dueAt = stacksDue.getOrDefault(attempt, attempt.enteredAt() + FIRST_STACK_NANOS);
                if (now - dueAt >= 0 && taken++ < STACKS_PER_ROUND) {
                    long runNanos = now - attempt.enteredAt();
                    reportStack(attempt, runNanos);
                    dueAt = now + Math.min(runNanos / 4, LONGEST_STACK_PAUSE);
                }
                due.put(attempt, dueAt);
            }
        }
        stacksDue = due;
    }

    private void reportStack(AttemptThread attempt, long runNanos) {
        Stack stack = attempt.inspect(thread -> {
            StackTraceElement[] frames = thread.getStackTrace();
            return new Stack(attempt.id(), runNanos, stateOf(thread, frames), Frames.lines(frames));
        });
        if (stack != null) {
            driver.accept(stack);
        }
    }

    private static String stateOf(Thread thread, StackTraceElement[] frames) {
        if (thread.getState() == Thread.State.RUNNABLE) {
            // The JVM cannot tell whether native code computes or is blocked, as it is in a read from a socket.
            return frames.length > 0 && frames[0].isNativeMethod() ? "running or blocked in native code" : "running";
        }
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        ThreadInfo info = threads.getThreadInfo(thread.getId());
        if (info == null || info.getLockName() == null) {
            return "waiting";
        }
        String waiting = "waiting for " + info.getLockName();
        if (info.getLockOwnerName() == null) {
            return waiting;
        }
        long[] deadlocked = threads.findDeadlockedThreads();
        boolean forEver = deadlocked != null && Longs.contains(deadlocked, thread.getId());
        return (forEver ? "in a deadlock, " : "") + waiting + ", which is held by \"" + info.getLockOwnerName() + "\"";
    }

    private void addToProfile(AttemptThread attempt, long now) {
        List<String> methods = attempt.inspect(thread -> Frames.methods(thread.getStackTrace()));
        synchronized (this) {
            // An attempt that still runs has a stage that is yet to be released.
            if (methods != null && !methods.isEmpty() && attempt.isEntered()) {
                profiles.computeIfAbsent(attempt.stageId(), absent -> new StageProfile(now))
                        .unsent
                        .merge(methods, 1, Integer::sum);
            }
        }
    }

    private synchronized void sendDueProfiles(long now) {
        profiles.forEach((stageId, profile) -> {
            if (now - profile.dueAt >= 0) {
                send(stageId, profile);
                long pause = Math.min((now - profile.startedAt) / 4, LONGEST_PROFILE_PAUSE);
                profile.dueAt = now + Math.max(pause, FIRST_PROFILE_NANOS);
            }
        });
    }

    private void send(long stageId, StageProfile profile) {
        if (!profile.unsent.isEmpty()) {
            driver.accept(new Profile(stageId, profile.unsent));
            profile.unsent = new HashMap<>();
        }
    }

    /** Sends what is left of the stage's profile. */
    synchronized void stageReleased(long stageId) {
        StageProfile profile = profiles.remove(stageId);
        if (profile != null) {
            send(stageId, profile);
        }
    }

    /** Sends what is left of every profile. */
    synchronized void flush() {
        profiles.forEach(this::send);
    }
}
