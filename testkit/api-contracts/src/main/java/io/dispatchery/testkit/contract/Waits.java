package io.dispatchery.testkit.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** Waits for what sends no event, such as the end of a thread or a process. */
final class Waits {
    private Waits() {}

    static <T> void await(String goal, Duration limit, T expected, Callable<T> actual) throws Exception {
        long deadline = System.nanoTime() + limit.toNanos();
        for (long pause = 5; !expected.equals(actual.call()); pause = Math.min(pause + 5, 200)) {
            if (System.nanoTime() - deadline > 0) {
                assertEquals(expected, actual.call(), "waited " + limit + " until " + goal);
                return;
            }
            Thread.sleep(pause);
        }
    }

    static void awaitNoThreadSince(Set<Thread> earlier, Predicate<Thread> mayOutlive, Duration limit) throws Exception {
        await(
                "no thread is left",
                limit,
                List.of(),
                () -> Thread.getAllStackTraces().keySet().stream()
                        .filter(thread -> !earlier.contains(thread) && !mayOutlive.test(thread))
                        .map(Thread::getName)
                        .toList());
    }

    /** Whether the JVM or JUnit starts this thread on first need, and then keeps it. */
    static boolean isKeptByTheJvm(Thread thread) {
        return thread.getName().matches("process reaper.*|ForkJoinPool.*|CompletableFutureDelay.*|junit-.*|Attach .*");
    }
}
