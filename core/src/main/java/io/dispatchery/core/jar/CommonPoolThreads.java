package io.dispatchery.core.jar;

import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;

/**
 * Makes the threads of the JDK's common pool, which runs parallel streams, in a JVM that is Dispatchery's own. Their
 * context class loader would be the system's, in which libraries find nothing of the program.
 */
public final class CommonPoolThreads implements ForkJoinPool.ForkJoinWorkerThreadFactory {
    private static volatile ClassLoader loader = ClassLoader.getSystemClassLoader();

    /** The JDK calls this by reflection. */
    public CommonPoolThreads() {}

    /** A main method calls this first, since the JDK reads the property once. A factory that the user names stays. */
    public static void install() {
        String property = "java.util.concurrent.ForkJoinPool.common.threadFactory";
        System.setProperty(property, System.getProperty(property, CommonPoolThreads.class.getName()));
    }

    /** Chooses the context class loader of the threads that are made from now on. */
    public static void use(ClassLoader program) {
        loader = program;
    }

    @Override
    public ForkJoinWorkerThread newThread(ForkJoinPool pool) {
        ForkJoinWorkerThread thread = new ForkJoinWorkerThread(pool) {};
        thread.setContextClassLoader(loader);
        return thread;
    }
}
