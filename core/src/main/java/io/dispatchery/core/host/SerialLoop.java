package io.dispatchery.core.host;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Runs events one at a time, in turns. The thread that brings an event to an idle loop runs the turn itself, which saves
 * a hand-off. Events that come meanwhile share that turn or the next, so load makes the batches.
 */
public final class SerialLoop implements Executor {
    private static final int MAX_EVENTS_PER_TURN = 1_024;
    private static final int MAX_BORROWED_TURNS = 4;

    private static final int IDLE = 0;
    private static final int BUSY = 1;

    /** Busy, and there may be events in the queue. */
    private static final int BEHIND = 2;

    private final Queue<Runnable> events = new ConcurrentLinkedQueue<>();
    private final AtomicInteger state = new AtomicInteger();
    private final Runnable endOfTurn;
    private final Consumer<Throwable> onFailure;
    private final Executor relief;

    /**
     * @param onFailure takes whatever an event throws, within the turn
     * @param relief takes over when a borrowed thread has done its share
     */
    public SerialLoop(Runnable endOfTurn, Consumer<Throwable> onFailure, Executor relief) {
        this.endOfTurn = endOfTurn;
        this.onFailure = onFailure;
        this.relief = relief;
    }

    @Override
    public void execute(Runnable event) {
        if (state.compareAndSet(IDLE, BUSY)) {
            guard(event);
        } else {
            events.add(event);
            if (state.getAndSet(BEHIND) != IDLE) {
                return;
            }
        }
        runTurns(MAX_BORROWED_TURNS);
    }

    private void runTurns(long most) {
        for (long turn = 0; turn != most || !handOver(); turn++) {
            if (state.get() == BEHIND) {
                catchUp();
            }
            guard(endOfTurn);
            if (state.compareAndSet(BUSY, IDLE)) {
                return;
            }
        }
    }

    /** False if no thread can be had, and this one must go on. */
    private boolean handOver() {
        try {
            relief.execute(() -> runTurns(Long.MAX_VALUE));
            return true;
        } catch (RuntimeException | Error e) {
            return false;
        }
    }

    private void catchUp() {
        for (int i = 0; i < MAX_EVENTS_PER_TURN; i++) {
            state.set(BUSY);
            Runnable event = events.poll();
            if (event == null) {
                return;
            }
            guard(event);
        }
        state.set(BEHIND);
    }

    private void guard(Runnable step) {
        try {
            step.run();
        } catch (Throwable e) {
            report(e);
        }
    }

    private void report(Throwable failure) {
        try {
            onFailure.accept(failure);
        } catch (Throwable e) {
            // Nobody is left to tell. Letting it out would leave the loop taken for ever.
        }
    }
}
