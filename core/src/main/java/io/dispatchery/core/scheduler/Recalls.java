package io.dispatchery.core.scheduler;

import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Takes queued attempts back, so that none waits behind a long task. */
final class Recalls {
    /** A wait this short costs less than the messages and fetches that it takes to run the work somewhere else. */
    private static final long BRIEF_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** The first alarm may go off at once, so it takes two to show that time has passed. */
    private static final int ALARMS_OF_PATIENCE = 2;

    /** Far more than any queue is meant to hold for a slot. */
    private static final long OVERLONG_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final int ALL = Integer.MAX_VALUE;

    private final Membership members;
    private final Room room;
    private final Alarm alarm;
    private final Clock clock;

    /** Left out of the backlogged until the alarm, so that no turn has to pass over them again. */
    private final Set<ExecutorData> spared = new LinkedHashSet<>();

    private long lastTick;

    Recalls(Membership members, Room room, Alarm alarm, Clock clock) {
        this.members = members;
        this.room = room;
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
    void forIdleSlots() {
        if (members.backlogged().isEmpty()) {
            return;
        }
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
            } else if (queued != null && room.find(queued, candidate -> true) != null) {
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

    /**
     * Empties the queues that no other job could get past, even if no slot is idle: those that have stood still since before
     * the last tick, and those that have turned out to be long.
     */
    void tick() {
        for (ExecutorData busy : List.copyOf(members.backlogged())) {
            long each = busy.lastQueued == null ? 0 : busy.lastQueued.meanNanos;
            if (busy.activeAt < lastTick
                    || (each > 0 && -busy.freeCores() > OVERLONG_NANOS * busy.info.cores() / each)) {
                members.recall(busy, ALL);
            }
        }
        lastTick = clock.now();
    }
}
