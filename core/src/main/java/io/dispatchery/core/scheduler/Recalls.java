package io.dispatchery.core.scheduler;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Takes queued attempts back, so that none waits behind a long task. */
final class Recalls {
    /** A wait this short costs less than the messages and fetches that it takes to run the work somewhere else. */
    private static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** The first alarm may go off at once, so it takes two to show that time has passed. */
    private static final int ALARMS_OF_PATIENCE = 2;

    private final Membership members;
    private final Alarm alarm;
    private final Clock clock;

    Recalls(Membership members, Alarm alarm, Clock clock) {
        this.members = members;
        this.alarm = alarm;
        this.clock = clock;
    }

    /** Whether this many of the stage's attempts are likely to be out of the executor's queue in a moment. */
    static boolean isBrief(StageState stage, int queued, ExecutorData executor) {
        long each = stage.expectedNanos();
        return each > 0 && queued <= BRIEF_NANOS * executor.info.cores() / each;
    }

    /** Takes half of a queue for each idle executor that could run it. A brief queue gets a moment to empty first. */
    void forIdleSlots(Predicate<StageState> hasRoomElsewhere) {
        int unserved = members.free().size() - members.recalling().size();
        if (unserved <= 0) {
            return;
        }
        List<ExecutorData> chosen = new ArrayList<>();
        for (ExecutorData busy : members.backlogged()) {
            StageState queued = busy.lastQueued;
            if (queued == null) {
                continue;
            }
            if (isBrief(queued, -busy.freeCores(), busy) && alarm.count() - busy.activeAtAlarm < ALARMS_OF_PATIENCE) {
                alarm.set();
            } else if (hasRoomElsewhere.test(queued)) {
                chosen.add(busy);
            }
            if (chosen.size() == unserved) {
                break;
            }
        }
        for (ExecutorData busy : chosen) {
            members.recall(busy, (1 - busy.freeCores()) / 2);
        }
    }

    /** Empties the queues that were filled on a guess which a whole tick has not borne out. Called before the clock advances. */
    void tick() {
        for (ExecutorData busy : List.copyOf(members.backlogged())) {
            StageState queued = busy.lastQueued;
            if (queued != null && queued.meanNanos == 0 && busy.launchedAt < clock.now()) {
                queued.guessedNanos = 0;
                members.recall(busy, Integer.MAX_VALUE);
            }
        }
    }
}
