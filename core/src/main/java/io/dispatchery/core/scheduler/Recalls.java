package io.dispatchery.core.scheduler;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Takes queued attempts back, so that none waits behind a long task. */
final class Recalls {
    /** A wait this short costs less than the messages and fetches that it takes to run the work somewhere else. */
    private static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** The first alarm may go off at once, so it takes two to show that time has passed. */
    private static final int ALARMS_OF_PATIENCE = 2;

    private static final int ALL = Integer.MAX_VALUE;

    private final Membership members;
    private final Alarm alarm;
    private final Clock clock;

    /** Left out of the backlogged until the alarm, so that no turn has to pass over them again. */
    private final Set<ExecutorData> spared = new LinkedHashSet<>();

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

    /**
     * Takes half of a queue for each idle executor that could run it. A brief queue gets a moment to empty. If it does not,
     * it is stuck behind something, and is taken whole.
     */
    void forIdleSlots(Predicate<StageState> hasRoomElsewhere) {
        int unserved = members.free().size() - members.recalling().size();
        Iterator<ExecutorData> backlogged = members.backlogged().iterator();
        while (unserved > 0 && backlogged.hasNext()) {
            ExecutorData busy = backlogged.next();
            StageState queued = busy.lastQueued;
            boolean brief = queued != null && isBrief(queued, -busy.freeCores(), busy);
            if (brief && alarm.count() - busy.activeAtAlarm < ALARMS_OF_PATIENCE) {
                backlogged.remove();
                spared.add(busy);
                alarm.set();
            } else if (queued != null && hasRoomElsewhere.test(queued)) {
                backlogged.remove();
                members.recall(busy, brief ? ALL : (1 - busy.freeCores()) / 2);
                unserved--;
            }
        }
    }

    void alarm() {
        spared.forEach(members::listIfBacklogged);
        spared.clear();
    }

    /** Empties the queues that were filled on a guess which a whole tick has not borne out. Called before the clock advances. */
    void tick() {
        for (ExecutorData busy : List.copyOf(members.backlogged())) {
            StageState queued = busy.lastQueued;
            if (queued != null && queued.meanNanos == 0 && busy.launchedAt < clock.now()) {

                members.recall(busy, ALL);
            }
        }
    }
}
