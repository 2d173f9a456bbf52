package io.dispatchery.api.plugin;

import java.security.PrivilegedAction;
import org.jspecify.annotations.Nullable;

/** Makes the threads of a plugin. One is often made during a job's call, and outlives that job's class loader. */
public final class DaemonThreads {
    private DaemonThreads() {}

    /**
     * A daemon thread that is not started, and that keeps nothing of the thread that makes it: no inheritable values, no
     * context class loader, and none of the classes on its stack, which Java 17 records as an access control context.
     */
    @SuppressWarnings("removal")
    public static Thread create(String name, @Nullable ClassLoader contextLoader, Runnable work) {
        PrivilegedAction<Thread> construct = new PrivilegedAction<>() {
            @Override
            public Thread run() {
                return new Thread(null, work, name, 0, false);
            }
        };
        Thread thread = java.security.AccessController.doPrivileged(construct);
        thread.setDaemon(true);
        thread.setContextClassLoader(contextLoader);
        return thread;
    }
}
