package io.dispatchery.testkit.simulator;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What was done to one task, for any job. Each count is the most that a budget may rightly have been charged from a given
 * turn on.
 */
final class TaskRecord {
    /** The attempts that threw or ran out of time, since the last success. */
    private final List<Failure> failures = new ArrayList<>();

    private final List<Loss> losses = new ArrayList<>();
    private int lossesBeforeSuccess;

    /** The executor of each block, or copy of one, that the task has had. */
    private final List<Fate> holders = new ArrayList<>();

    /** The lost peer is the executor of another member of the gang, if its death made the attempt throw. */
    private record Failure(int turn, @Nullable Fate lostPeer) {}

    /** With {@code alone}, the executor held nothing but this attempt or its gang. */
    record Loss(int turn, long jobId, Fate executor, boolean alone, boolean killed) {}

    void failed(int turn, @Nullable Fate lostPeer) {
        failures.add(new Failure(turn, lostPeer));
    }

    void lost(Loss loss) {
        losses.add(loss);
    }

    List<Loss> losses() {
        return losses;
    }

    void stored(Fate holder) {
        holders.add(holder);
    }

    void succeeded() {
        failures.clear();
        lossesBeforeSuccess = losses.size();
    }

    /** A lost peer excuses a failure, unless a bad link hid the loss. */
    long failuresSince(int turn) {
        long count = failures.stream()
                .filter(failure -> failure.turn >= turn)
                .filter(failure -> failure.lostPeer == null || failure.lostPeer.has(Fate.Harm.BAD_LINK))
                .count();
        List<Loss> deaths = losses.subList(lossesBeforeSuccess, losses.size()).stream()
                .filter(loss -> loss.turn >= turn)
                .toList();
        for (int i = 0; i < deaths.size(); i++) {
            Loss death = deaths.get(i);
            boolean suspect = deaths.subList(0, i).stream()
                    .map(Loss::executor)
                    .anyMatch(earlier -> earlier.mayDieUnexplained() || !earlier.wasExplainedBefore(death.turn));
            count += suspect && death.alone && death.executor.mayDieUnexplained() ? 1 : 0;
        }
        return count;
    }

    long lostAttemptsSince(int turn) {
        return losses.stream().filter(loss -> loss.turn >= turn).count();
    }

    /** How many of its blocks were, in that turn or later, on an executor that passes the test. */
    long blocksSince(int turn, Predicate<Fate> test) {
        return holders.stream()
                .filter(holder -> !holder.hadLeftBefore(turn) && test.test(holder))
                .count();
    }
}
