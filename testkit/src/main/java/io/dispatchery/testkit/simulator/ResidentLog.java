package io.dispatchery.testkit.simulator;

import static io.dispatchery.testkit.simulator.Referee.check;

import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.job.Stage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows each resident from its attempt's success to the end of its lease, as its host sees it. */
final class ResidentLog {
    private final Map<Integer, AttemptInfo> leased = new HashMap<>();
    private final Set<Integer> released = new HashSet<>();
    private final Set<Integer> evicted = new HashSet<>();

    /** The stage, as a resident whose evictions are judged. */
    Stage watch(Stage stage) {
        int program = Program.numberIn(stage.payload());
        return stage.asResident(reason -> {
            check(
                    !reason.contains("idle") && !reason.contains("made way"),
                    "a resident's executor was let go: " + reason);
            evicted.add(program);
        });
    }

    void won(Program program, AttemptInfo attempt) {
        if (!released.contains(program.number())) {
            check(leased.put(program.number(), attempt) == null, "a resident was made twice");
        }
    }

    /** Returns null until the stage's attempt has won, and once its lease has ended. */
    @Nullable
    String executorOf(Stage stage) {
        AttemptInfo attempt = leased.get(Program.numberIn(stage.payload()));
        return attempt == null ? null : attempt.executorId();
    }

    boolean wasEvicted(Stage stage) {
        return evicted.contains(Program.numberIn(stage.payload()));
    }

    void releasing(Stage stage) {
        released.add(Program.numberIn(stage.payload()));
        leased.remove(Program.numberIn(stage.payload()));
    }

    /** An executor is closing what this attempt has kept. */
    void closed(long attemptId) {
        check(leased.values().stream().noneMatch(attempt -> attempt.id() == attemptId), "a leased resident was closed");
    }
}
