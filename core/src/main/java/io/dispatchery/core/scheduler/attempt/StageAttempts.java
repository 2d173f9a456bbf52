package io.dispatchery.core.scheduler.attempt;

import static java.util.Objects.requireNonNullElse;

import io.dispatchery.api.event.AttemptInfo;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The attempts of one stage that executors hold. A partition has at most two live ones: an original and its twin. */
final class StageAttempts {
    /** The key is the last partition, which cutting off a front does not change. */
    private final NavigableMap<Integer, Attempt> originals = new TreeMap<>();

    private final Map<Integer, Attempt> twins = new HashMap<>();
    private final StageMessages messages;

    /** The announced lengths of results that have not arrived, by partition. Twins share one. */
    private final Map<Integer, Long> claims = new HashMap<>();

    private long claimedBytes;
    private int held;
    private int stuck;
    private boolean stageHasEnded;

    StageAttempts(StageMessages messages) {
        this.messages = messages;
    }

    StageMessages messages() {
        return messages;
    }

    /** How many attempts executors hold, killed ones too. */
    int held() {
        return held;
    }

    /** Whether every attempt has ended or is stuck. */
    boolean isSettled() {
        return held == stuck;
    }

    Collection<Attempt> originals() {
        return originals.values();
    }

    /** The first original that stands for this partition or a later one. */
    @Nullable
    Attempt originalFrom(int partition) {
        Map.Entry<Integer, Attempt> entry = originals.ceilingEntry(partition);
        return entry == null ? null : entry.getValue();
    }

    boolean hasTwin(int partition) {
        return twins.containsKey(partition);
    }

    void add(Attempt attempt) {
        held += attempt.count();
        stageHasEnded = false;
        if (attempt.launch().purpose() == AttemptInfo.Purpose.SPECULATION) {
            twins.put(attempt.partition(), attempt);
        } else {
            addFront(attempt);
        }
    }

    /** Lists a front that was cut off an original. */
    void addFront(Attempt front) {
        originals.put(front.end() - 1, front);
    }

    /** The attempt is live no more. Its twin, if it has one, takes its place. */
    void unlist(Attempt attempt) {
        Attempt twin = twins.isEmpty() ? null : twins.remove(attempt.partition());
        if (twin == null) {
            originals.remove(attempt.end() - 1);
        } else if (twin != attempt) {
            originals.put(twin.partition(), twin);
        }
    }

    void addStuck() {
        stuck++;
    }

    /** Returns the bytes of all results that are announced and have not arrived. */
    long claim(int partition, long bytes) {
        claimedBytes += bytes - requireNonNullElse(claims.put(partition, bytes), 0L);
        return claimedBytes;
    }

    void remove(Attempt attempt) {
        held -= attempt.count();
        for (int partition = attempt.partition(); partition < attempt.end() && !claims.isEmpty(); partition++) {
            claimedBytes -= requireNonNullElse(claims.remove(partition), 0L);
        }
        if (attempt.isLive()) {
            unlist(attempt);
        } else if (attempt.status() == Attempt.Status.STUCK) {
            stuck--;
        }
    }

    void stageEnded() {
        stageHasEnded = true;
    }

    /** Whether executors have no more use for the stage. */
    boolean isOver() {
        return stageHasEnded && held == 0;
    }
}
