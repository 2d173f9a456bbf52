package io.dispatchery.testkit.simulator;

import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Virtual time, and the one source of chance. */
final class World {
    static final long MICROS = 1_000;
    static final long MILLIS = 1_000 * MICROS;
    static final long SECONDS = 1_000 * MILLIS;

    private final SplittableRandom random;
    private final PriorityQueue<Step> steps = new PriorityQueue<>();
    private long now;
    private long count;

    /** While false, no new fault is made. */
    boolean faulty = true;

    private record Step(long time, long order, Runnable action) implements Comparable<Step> {
        @Override
        public int compareTo(Step other) {
            return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
        }
    }

    World(long seed) {
        random = new SplittableRandom(seed);
    }

    long now() {
        return now;
    }

    long stepCount() {
        return count;
    }

    void after(long nanos, Runnable action) {
        steps.add(new Step(now + nanos, count++, action));
    }

    void runFor(long nanos) {
        runUntil(() -> false, nanos);
    }

    /** Returns whether the condition came to hold within that time. */
    boolean runUntil(BooleanSupplier condition, long nanos) {
        long deadline = now + nanos;
        while (!condition.getAsBoolean()) {
            if (steps.isEmpty() || steps.element().time > deadline) {
                now = deadline;
                return false;
            }
            Step step = steps.remove();
            now = step.time;
            step.action.run();
        }
        return true;
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    boolean fault(double probability) {
        return faulty && chance(probability);
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    /** A time that is as likely to be in any one order of magnitude as in another. */
    long duration(long least, long most) {
        return (long) (least * StrictMath.pow((double) most / least, random.nextDouble()));
    }

    long nonce() {
        return random.nextLong();
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
