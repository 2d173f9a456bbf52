package io.dispatchery.core.host;

import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one thread's exhaustion of the heap from striking the others. Before a short step that must not fail, a thread
 * makes sure of some room, or waits until the culprit has failed. If the heap runs out during the step, the collector
 * frees this softly held reserve before it throws {@link OutOfMemoryError} at anybody. A JVM has one heap, and so one
 * reserve, which is made once half of that is used.
 */
public final class HeapReserve {
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
    private static final long NEARLY_FULL = HEAP_BYTES - HEAP_BYTES / 8;

    /** Two regions of the default collector, which can use no less than a whole one, without the array's header. */
    private static final int BYTES = (int) Math.min(64 << 20, Math.max(2 << 20, HEAP_BYTES / 512)) - 64;

    /** With less room than this, the heap is running out. */
    private static final long LEAST_ROOM = Math.min(HEAP_BYTES / 16, 8L * BYTES);

    /** Patience is counted in tries and not by the clock, since the collections of a full heap may take any time. */
    private static final int TRIES = 30;

    private static final long PAUSE_STEP_NANOS = 10_000_000;

    /** The next collection clears this, and only then is the heap looked at again. It is null while that stays full. */
    private static volatile @Nullable WeakReference<Object> lastLook = new WeakReference<>(new Object());

    private static volatile SoftReference<byte[]> reserve = new SoftReference<>(null);

    private HeapReserve() {}

    /** Returns at once unless the heap is running out, and otherwise when it has room again or after some seconds. */
    public static void awaitRoom() {
        if (isLookDue()) {
            lookUntilThereIsRoom();
        }
    }

    /** Whether the heap is running out. Code that fills it asks this, to stop before others fail. */
    public static boolean isRunningOut() {
        return isLookDue() && !findsRoom();
    }

    /** Starts to watch the heap again if it was full for too long and is no more. Timers call this. */
    static void resume() {
        if (lastLook == null && usedBytes() <= NEARLY_FULL) {
            lastLook = new WeakReference<>(null);
        }
    }

    private static boolean isLookDue() {
        WeakReference<Object> look = lastLook;
        return look != null && look.get() == null;
    }

    private static synchronized void lookUntilThereIsRoom() {
        for (int tries = 1; isRunningOut(); tries++) {
            if (tries == TRIES) {
                // The waiting thread may itself hold what fills the heap.
                lastLook = null;
                return;
            }
            try {
                LockSupport.parkNanos(tries * PAUSE_STEP_NANOS);
            } catch (OutOfMemoryError e) {
                // The first call has a class to look up.
            }
        }
    }

    private static boolean findsRoom() {
        try {
            long used = usedBytes();
            boolean needsReserve = used > HEAP_BYTES / 2 && reserve.get() == null;
            if ((needsReserve || used > NEARLY_FULL) && !renew()) {
                return false;
            }
            lastLook = new WeakReference<>(new Object());
            return true;
        } catch (OutOfMemoryError e) {
            return false;
        }
    }

    private static long usedBytes() {
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    /** What counts as used may be garbage, so only allocating shows the room. Soft references take none from others. */
    private static boolean renew() {
        SoftReference<?>[] proof = new SoftReference<?>[(int) (LEAST_ROOM / BYTES) + 1];
        reserve = new SoftReference<>(new byte[BYTES]);
        for (int i = 0; i < proof.length && reserve.get() != null; i++) {
            proof[i] = new SoftReference<>(new byte[BYTES]);
        }
        for (SoftReference<?> part : proof) {
            if (part == null || part.get() == null) {
                return false;
            }
        }
        return reserve.get() != null;
    }
}
