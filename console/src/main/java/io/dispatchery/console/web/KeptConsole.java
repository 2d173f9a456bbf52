package io.dispatchery.console.web;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lets a command keep this JVM's latest console open after its driver has closed. The state is static, since the drivers
 * belong to a program that the command only calls. Thread-safe.
 */
public final class KeptConsole {
    // Guarded by this class.
    private static boolean keeping;
    private static @Nullable WebConsole latest;
    private static boolean driverClosed;

    private KeptConsole() {}

    /** Keeps the latest console from now on, until {@link #release}. */
    public static synchronized void keep() {
        keeping = true;
    }

    /** The address of the kept console, as it was printed. It is empty if none has started. */
    public static synchronized Optional<String> address() {
        return Optional.ofNullable(latest).map(WebConsole::displayAddress);
    }

    /** From now on a console closes with its driver, and at once if that has closed. */
    public static synchronized void release() {
        makeRoom();
        keeping = false;
        latest = null;
    }

    /** Closes a console that has outlived its driver, since the next may want its port. */
    static synchronized void makeRoom() {
        if (latest != null && driverClosed) {
            latest.close();
            latest = null;
        }
    }

    /** Returns what to run when the console's driver closes. */
    static synchronized Runnable opened(WebConsole console) {
        if (keeping) {
            makeRoom();
            latest = console;
            driverClosed = false;
        }
        return () -> {
            if (!outlivesDriver(console)) {
                console.close();
            }
        };
    }

    private static synchronized boolean outlivesDriver(WebConsole console) {
        boolean kept = console.equals(latest);
        driverClosed |= kept;
        return kept;
    }
}
