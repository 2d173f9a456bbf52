package io.dispatchery.core.host;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs events one at a time, in turns. The thread that brings an event to an idle loop runs the turn itself, which saves
 * a hand-off. Events that come meanwhile share that turn or the next, so load makes the batches.
 *
 * <p>An error in the middle of a turn leaves the loop's state in doubt, so a turn starts only when there is heap for it,
 * and on a user's thread only when there is stack for it too.
 */
public final class SerialLoop implements Executor {
    static final int MAX_EVENTS_PER_TURN = 1_024;
    private static final int MAX_BORROWED_TURNS = 4;

    private final Queue<Runnable> events = new ConcurrentLinkedQueue<>();
    private final AtomicReference<@Nullable Thread> owner = new AtomicReference<>();
    private final AtomicInteger arrivalsAtBusyLoop = new AtomicInteger();
    private final Runnable endOfTurn;
    private final Consumer<Throwable> onFailure;
    private final Executor relief;

    /** A plain field, since it is cleared where no stack is left for a call. A race costs only a second thread. */
    private volatile boolean reliefCalled;

    /**
     * @param onFailure takes whatever an event throws, within the turn
     * @param relief takes over when a borrowed thread has done its share
     */
    public SerialLoop(Runnable endOfTurn, Consumer<Throwable> onFailure, Executor relief) {
        this.endOfTurn = endOfTurn;
        this.onFailure = onFailure;
        this.relief = relief;
    }

    /** Takes an event from one of Dispatchery's own threads, whose stack is shallow. */
    @Override
    public void execute(Runnable event) {
        if (!events.isEmpty() || !tryTurn(event)) {
            events.add(event);
            runTurns(MAX_BORROWED_TURNS);
        } else {
            runTurns(MAX_BORROWED_TURNS - 1);
        }
    }

    /**
     * Takes an event from a thread whose stack may be nearly full. If this throws, the event runs whole, with the next
     * one that comes, or not at all.
     */
    public void executeFromAnyDepth(Runnable event) {
        if (isInTurn()) {
            events.add(event);
        } else if (StackRoom.isEnoughForATurn()) {
            execute(event);
        } else {
            events.add(event);
            var unused = callRelief();
        }
    }

    /** Takes an event that can wait for the next one to bring a turn. */
    public void executeLater(Runnable event) {
        events.add(event);
    }

    /**
     * Holds back a thread that brings events faster than the loop runs them. One in a turn's worth of the calls that
     * find the loop busy waits for all that is queued, which bounds the queue without counting what is in it.
     */
    public void keepPace() {
        if ((owner.get() != null || !events.isEmpty())
                && arrivalsAtBusyLoop.incrementAndGet() % MAX_EVENTS_PER_TURN == 0
                && !isInTurn()) {
            Semaphore reached = new Semaphore(0);
            executeFromAnyDepth(reached::release);
            reached.acquireUninterruptibly();
        }
    }

    /** Returns an action that brings the event to the loop, unless it still waits there from an earlier time. */
    public Runnable coalescing(Runnable event) {
        return new Coalescing(event);
    }

    /** Whether the calling thread is running a turn, and so must not wait for the loop. */
    public boolean isInTurn() {
        return owner.get() == Thread.currentThread();
    }

    /** Whoever ends a turn looks at the queue again, so an event that finds the loop taken is not left behind. */
    private void runTurns(long most) {
        for (long turn = 0; !events.isEmpty(); turn++) {
            if ((turn == most && callRelief()) || !tryTurn(null)) {
                return;
            }
        }
    }

    /** Returns false if another turn is running. */
    private boolean tryTurn(@Nullable Runnable first) {
        if (!owner.compareAndSet(null, Thread.currentThread())) {
            return false;
        }
        try {
            HeapReserve.awaitRoom();
            if (first != null) {
                guard(first);
            }
            Runnable event;
            for (int i = 0; i < MAX_EVENTS_PER_TURN && (event = events.poll()) != null; i++) {
                guard(event);
                HeapReserve.awaitRoom();
            }
            guard(endOfTurn);
        } finally {
            owner.set(null);
        }
        return true;
    }

    /** Returns false if no thread can be had. */
    private boolean callRelief() {
        if (reliefCalled) {
            return true;
        }
        reliefCalled = true;
        try {
            relief.execute(this::takeOver);
            return true;
        } catch (RuntimeException | Error e) {
            reliefCalled = false;
            return false;
        }
    }

    private void takeOver() {
        reliefCalled = false;
        runTurns(Long.MAX_VALUE);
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
            // Nobody is left to tell, and the thread that happens to run the turn is not at fault.
        }
    }

    private final class Coalescing implements Runnable {
        private final AtomicBoolean waiting = new AtomicBoolean();
        private final Runnable event;

        Coalescing(Runnable event) {
            this.event = event;
        }

        @Override
        public void run() {
            if (waiting.getAndSet(true)) {
                // The thread that was to relieve the loop may have died.
                runTurns(MAX_BORROWED_TURNS);
                return;
            }
            try {
                execute(() -> {
                    waiting.set(false);
                    event.run();
                });
            } catch (Throwable e) {
                waiting.set(false);
                throw e;
            }
        }
    }
}
