package io.dispatchery.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.executor.ExecutorBackend;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ExecutorBackendContractTest {
    /** Each with the test that must notice it. */
    enum Flaw {
        NONE(""),
        RUNS_TWICE("eachAttemptRunsOnceThoughHalfAreKilledAtOnce"),
        DROPS_THE_KILLED("attemptKilledWhileItWaitsForAThreadStillRuns"),
        DROPS_AFTER_CLOSE("attemptLaunchedAfterCloseIsRefused"),
        RUNS_ON_THE_CALLER("attemptDoesNotRunOnTheCallingThread"),
        LAUNCH_WAITS_FOR_A_THREAD("attemptMayLaunchItsSuccessorWhileEveryThreadIsBusy"),
        KILL_WAITS("killDoesNotWaitForTheAttempt"),
        OVERSTATES_ITS_CAPACITY("everySlotRunsAtOnceAgainAndAgain"),
        IGNORES_KILLS("killInterruptsItsAttemptAlone"),
        KILLS_ALL("killInterruptsItsAttemptAlone"),
        INTERRUPTS_THE_THREAD("lateKillSparesTheNextAttemptOnItsThread"),
        KEEPS_ITS_THREADS("closeEndsItsThreadsAndMayBeRepeated"),
        KEEPS_UNLISTED_THREADS("closeEndsItsThreadsAndMayBeRepeated"),
        KEEPS_A_FORK_JOIN_POOL("closeEndsItsThreadsAndMayBeRepeated"),
        KEEPS_A_POOL_WITH_NO_IDLE_THREAD("attemptLaunchedAfterCloseIsRefused"),
        CLOSE_WAITS("closeDoesNotWaitForEverForAnAttempt"),
        RENEWAL_INTERRUPTS("renewalLeavesRunningAttemptsAlone"),
        RENEWAL_SHUTS_DOWN("everySlotRunsAfterARenewal"),
        RENEWAL_LEAKS_THE_OLD_POOL("closeEndsTheThreadsThatWereReplaced"),
        RENEWAL_REOPENS("renewalDoesNotUndoClose");

        final String test;

        Flaw(String test) {
            this.test = test;
        }
    }

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void flawIsNoticed(Flaw flaw) throws Exception {
        Method test = ExecutorBackendContract.class.getDeclaredMethod(flaw.test);
        assertThat(failure(flaw, test, Duration.ofMillis(200))).isInstanceOf(AssertionError.class);
    }

    @Test
    void backendWithNoFlawPasses() throws Exception {
        for (Method test : ExecutorBackendContract.class.getDeclaredMethods()) {
            if (test.isAnnotationPresent(Rule.class)) {
                assertThat(failure(Flaw.NONE, test, Duration.ofSeconds(30))).isNull();
            }
        }
    }

    private Throwable failure(Flaw flaw, Method test, Duration patience) throws Exception {
        Flawed flawed = new Flawed(flaw);
        ExecutorBackendContract suite = new ExecutorBackendContract() {
            @Override
            protected ExecutorBackend.Provider provider() {
                return flawed;
            }

            @Override
            protected Duration patience() {
                return flawed.mended ? Duration.ofSeconds(30) : patience;
            }
        };
        suite.createBackend(directory);
        try {
            test.invoke(suite);
            return null;
        } catch (InvocationTargetException e) {
            return e.getCause();
        } finally {
            flawed.mended = true;
            suite.closeBackend();
        }
    }

    private static final class Flawed implements ExecutorBackend.Provider, ExecutorBackend {
        private static final int THREADS = 2;

        private final Flaw flaw;
        private final List<ExecutorService> replaced = new ArrayList<>();
        private volatile ExecutorService pool;
        private final Semaphore free = new Semaphore(THREADS);
        private final Map<Attempt, Future<?>> launched = new ConcurrentHashMap<>();
        private final Map<Attempt, Thread> threads = new ConcurrentHashMap<>();
        private volatile boolean mended;

        Flawed(Flaw flaw) {
            this.flaw = flaw;
            this.pool = switch (flaw) {
                case KEEPS_UNLISTED_THREADS -> poolOfUnlistedThreads();
                case KEEPS_A_FORK_JOIN_POOL -> new ForkJoinPool(THREADS);
                case KEEPS_A_POOL_WITH_NO_IDLE_THREAD ->
                    new ThreadPoolExecutor(0, Integer.MAX_VALUE, 0, TimeUnit.SECONDS, new SynchronousQueue<>());
                default -> Executors.newFixedThreadPool(THREADS);
            };
        }

        /** Its threads are virtual. Before Java 21 they are older than the suite, which hides them as well. */
        private static ExecutorService poolOfUnlistedThreads() {
            if (Runtime.version().feature() < 21) {
                ThreadPoolExecutor early = (ThreadPoolExecutor) Executors.newFixedThreadPool(THREADS);
                early.prestartAllCoreThreads();
                return early;
            }
            try {
                Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
                Method factory = Class.forName("java.lang.Thread$Builder").getMethod("factory");
                return Executors.newFixedThreadPool(THREADS, (ThreadFactory) factory.invoke(builder));
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }

        private boolean has(Flaw wanted) {
            return flaw == wanted && !mended;
        }

        @Override
        public String name() {
            return "flawed";
        }

        @Override
        public ExecutorBackend create(ExecutorBackend.Context context) {
            return this;
        }

        @Override
        public int capacity() {
            return has(Flaw.OVERSTATES_ITS_CAPACITY) ? THREADS + 1 : THREADS;
        }

        @Override
        public void launch(Attempt attempt) {
            if (has(Flaw.RUNS_ON_THE_CALLER)) {
                attempt.run();
                return;
            }
            if (has(Flaw.LAUNCH_WAITS_FOR_A_THREAD)) {
                free.acquireUninterruptibly();
            }
            try {
                launched.put(attempt, pool.submit(() -> run(attempt)));
            } catch (RejectedExecutionException e) {
                if (!has(Flaw.DROPS_AFTER_CLOSE)) {
                    throw e;
                }
            }
        }

        private void run(Attempt attempt) {
            threads.put(attempt, Thread.currentThread());
            attempt.run();
            if (has(Flaw.RUNS_TWICE)) {
                attempt.run();
            }
            free.release();
        }

        @Override
        public void kill(Attempt attempt) {
            switch (flaw) {
                case DROPS_THE_KILLED -> launched.get(attempt).cancel(true);
                case KILL_WAITS -> ((AttemptProbe) attempt).ended.join();
                case IGNORES_KILLS -> {}
                case KILLS_ALL -> launched.keySet().forEach(Attempt::interrupt);
                case INTERRUPTS_THE_THREAD -> threads.get(attempt).interrupt();
                default -> attempt.interrupt();
            }
        }

        @Override
        public void renewThreads() {
            ExecutorService old = pool;
            if (!has(Flaw.RENEWAL_SHUTS_DOWN) && (!old.isShutdown() || has(Flaw.RENEWAL_REOPENS))) {
                pool = Executors.newFixedThreadPool(THREADS);
            }
            replaced.add(old);
            if (has(Flaw.RENEWAL_INTERRUPTS)) {
                old.shutdownNow();
            } else if (!has(Flaw.RENEWAL_LEAKS_THE_OLD_POOL)) {
                old.shutdown();
            }
        }

        @Override
        public void close() {
            if (mended) {
                replaced.forEach(ExecutorService::shutdown);
            }
            if (mended || !flaw.name().startsWith("KEEPS")) {
                pool.shutdown();
            }
            try {
                if (has(Flaw.CLOSE_WAITS)) {
                    assertThat(pool.awaitTermination(1, TimeUnit.HOURS)).isTrue();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
