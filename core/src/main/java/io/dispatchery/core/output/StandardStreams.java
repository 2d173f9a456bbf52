package io.dispatchery.core.output;

import java.io.PrintStream;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import org.jspecify.annotations.Nullable;

/**
 * Puts taps in the place of {@link System#out} and {@link System#err}, and tells them whose output a thread's is. A main
 * class does that for good. In a host's JVM it lasts while an executor needs it, and happens only if the host asks.
 */
public final class StandardStreams {
    /** The attempt that a thread runs, or that started it. */
    static final ThreadLocal<@Nullable AttemptOutput> ATTEMPT = new InheritableThreadLocal<>();

    private static volatile boolean ours;

    /** In an executor process, this takes what belongs to no attempt. */
    private static volatile @Nullable AttemptOutput otherThreads;

    /** How many executors have opened them. Guarded by this class. */
    private static int users;

    private StandardStreams() {}

    /** A main method calls this first, so that a logger which keeps a stream keeps the tap. */
    public static synchronized void takeOver() {
        ours = true;
        tap();
    }

    static boolean areOurs() {
        return ours;
    }

    /** @param others null unless the executor has this JVM to itself */
    static synchronized void open(@Nullable AttemptOutput others) {
        users++;
        tap();
        if (others != null) {
            otherThreads = others;
        }
    }

    private static void tap() {
        if (!(System.out instanceof Tap)) {
            System.setOut(new Tap(System.out, false));
        }
        if (!(System.err instanceof Tap)) {
            System.setErr(new Tap(System.err, true));
        }
    }

    /** A stream that the host has set in the meantime stays. */
    static synchronized void close() {
        if (--users == 0 && !ours) {
            if (System.out instanceof Tap tap) {
                System.setOut(tap.original);
            }
            if (System.err instanceof Tap tap) {
                System.setErr(tap.original);
            }
        }
    }

    /** Sends what an executor process has queued, since it is about to exit. */
    public static void flush() {
        AttemptOutput others = otherThreads;
        if (others != null) {
            others.flush();
        }
    }

    /** Where this thread's output goes to be sent to the driver, or null. */
    static @Nullable PrintStream captured(boolean error) {
        AttemptOutput attempt = ATTEMPT.get();
        PrintStream stream = attempt == null || isShared(Thread.currentThread()) ? null : attempt.stream(error);
        AttemptOutput others = otherThreads;
        return stream != null || others == null ? stream : others.stream(error);
    }

    /** A thread of the common pool works for every attempt, whichever one happened to start it. */
    private static boolean isShared(Thread thread) {
        return thread instanceof ForkJoinWorkerThread worker
                && ForkJoinPool.commonPool().equals(worker.getPool());
    }

    /** Whether the original streams lead to an executor's log, which gets captured output too. */
    static boolean leadToLog() {
        return otherThreads != null;
    }
}
