package io.dispatchery.testkit.simulator;

import io.dispatchery.core.protocol.Message.LaunchTask;
import io.dispatchery.core.protocol.Message.StatusUpdate;
import io.dispatchery.core.protocol.Outcome;
import io.dispatchery.core.protocol.Pacing;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Checks that the arguments which one executor is sent stay within a bound in bytes. */
final class ArgumentLoad {
    private final int cores;
    private final Map<Long, Integer> byAttempt = new HashMap<>();
    private long bytes;
    private long largest;

    ArgumentLoad(int cores) {
        this.cores = cores;
    }

    /** Beside a full queue, each slot may have an argument, and one more may have filled the queue. */
    void launched(LaunchTask launch) {
        long inLaunch = 0;
        for (int i = 0; i < launch.arguments().size(); i++) {
            Referee.check(inLaunch < Pacing.QUEUE_BYTES, "a launch carries too many bytes");
            int length = launch.arguments().get(i).length;
            byAttempt.put(launch.firstAttemptId() + i, length);
            largest = Math.max(largest, length);
            inLaunch += length;
        }
        bytes += inLaunch;
        Referee.check(bytes <= Pacing.QUEUE_BYTES + (cores + 1) * largest, "an executor holds too many bytes");
    }

    /** An attempt that has given up its slot is in no queue either, and the limit on waiting attempts bounds those. */
    void suspended(long attemptId) {
        bytes -= Objects.requireNonNullElse(byAttempt.remove(attemptId), 0);
    }

    void reported(StatusUpdate update) {
        for (Outcome outcome : update.outcomes()) {
            for (int i = 0; i < outcome.count() && bytes > 0; i++) {
                bytes -= Objects.requireNonNullElse(byAttempt.remove(outcome.attemptId() + i), 0);
            }
        }
    }
}
