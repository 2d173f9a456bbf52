package io.dispatchery.testkit.contract;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.api.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rules of {@link ExecutorBackend}, checked on a backend that is built for {@value #CORES} cores. */
public abstract class ExecutorBackendContract extends Contract {
    /** The cores that the backend's context offers. */
    protected static final int CORES = 3;

    private final Set<Thread> earlierThreads = Thread.getAllStackTraces().keySet();
    private final List<AttemptProbe> attempts = new ArrayList<>();
    private @Nullable ExecutorBackend backend;

    protected ExecutorBackendContract() {
        super(ExecutorBackend.class);
    }

    protected abstract ExecutorBackend.Provider provider();

    protected Map<String, String> settings() {
        return Map.of();
    }

    /** How long an attempt may take to start, and the backend to close. */
    protected Duration patience() {
        return Duration.ofSeconds(30);
    }

    /** Whether a thread may outlive the backend, because the JVM or the host keeps it. */
    protected boolean mayOutlive(Thread thread) {
        boolean ofAPrivatePool = thread instanceof ForkJoinWorkerThread worker
                && !ForkJoinPool.commonPool().equals(worker.getPool());
        return Waits.isKeptByTheJvm(thread) && !(ofAPrivatePool && runners().anyMatch(thread::equals));
    }

    @BeforeEach
    final void createBackend(@TempDir Path directory) {
        TestContext test = TestContext.of(directory, settings());
        backend = provider()
                .create(new Host(test.applicationId(), test.settings(), test.classLoader(), directory, CORES));
    }

    @AfterEach
    final void closeBackend() {
        attempts.forEach(AttemptProbe::letEnd);
        if (backend != null) {
            close();
        }
    }

    @Test
    @Rule(1)
    final void eachAttemptRunsOnceThoughHalfAreKilledAtOnce() throws Exception {
        for (int round = 0; round < 100; round++) {
            AttemptProbe attempt = attempt().letEnd();
            backend().launch(attempt);
            if (round % 2 == 0) {
                backend().kill(attempt);
            }
            get(attempt.ended, "the attempt ran");
        }
        close();
        attempts.forEach(attempt -> assertEquals(1, attempt.runs.get(), "runs of one attempt"));
    }

    @Test
    @Rule(1)
    final void attemptKilledWhileItWaitsForAThreadStillRuns() throws Exception {
        List<AttemptProbe> running = fillSlots();
        AttemptProbe next = attempt().letEnd();
        running.get(0).letEnd(() -> {
            backend().launch(next);
            backend().kill(next);
        });
        get(running.get(0).ended, "launch and kill returned");
        get(next.ended, "the killed attempt ran");
    }

    @Test
    @Rule(2)
    final void attemptDoesNotRunOnTheCallingThread() throws Exception {
        AttemptProbe attempt = attempt().letEnd();
        backend().launch(attempt);
        assertNotSame(Thread.currentThread(), get(attempt.started, "the attempt ran"));
    }

    @Test
    @Rule(2)
    final void attemptMayLaunchItsSuccessorWhileEveryThreadIsBusy() throws Exception {
        AttemptProbe first = fillSlots().get(0);
        AttemptProbe next = attempt();
        first.letEnd(() -> backend().launch(next));
        get(first.ended, "launch returned");
        get(next.started, "the successor ran");
    }

    @Test
    @Rule(2)
    final void killDoesNotWaitForTheAttempt() throws Exception {
        AttemptProbe stubborn = start();
        assertTimeoutPreemptively(patience(), () -> backend().kill(stubborn), "kill returns");
    }

    @Test
    @Rule(3)
    final void everySlotRunsAtOnceAgainAndAgain() throws Exception {
        assertTrue(backend().capacity() > 0, "it offers a slot");
        for (int round = 0; round < 3; round++) {
            for (AttemptProbe attempt : fillSlots()) {
                get(attempt.letEnd().ended, "the attempt ended");
            }
        }
    }

    @Test
    @Rule(4)
    final void killInterruptsItsAttemptAlone() throws Exception {
        List<AttemptProbe> running = fillSlots();
        backend().kill(running.get(0));
        get(running.get(0).interrupted, "the killed attempt was interrupted");
        assertUndisturbed(running.subList(1, running.size()));
    }

    @Test
    @Rule(4)
    final void lateKillSparesTheNextAttemptOnItsThread() throws Exception {
        List<AttemptProbe> ended = fillSlots();
        for (AttemptProbe attempt : ended) {
            get(attempt.letEnd().ended, "the attempt ended");
        }
        List<AttemptProbe> running = fillSlots();
        ended.forEach(backend()::kill);
        assertUndisturbed(running);
    }

    @Test
    @Rule(5)
    final void closeEndsItsThreadsAndMayBeRepeated() throws Exception {
        fillSlots().forEach(AttemptProbe::letEnd);
        close();
        close();
        awaitNoThread();
    }

    private void awaitNoThread() throws Exception {
        Waits.awaitNoThreadSince(earlierThreads, this::mayOutlive, patience());
        // The JVM lists no virtual thread, but the attempts have seen theirs.
        Waits.await(
                "no thread that ran an attempt is left",
                patience(),
                List.of(),
                () -> runners()
                        .filter(thread -> thread.isAlive() && !mayOutlive(thread))
                        .toList());
    }

    /** A pool that keeps no idle thread shows in no other way that it was never shut down. */
    @Test
    @Rule(5)
    final void attemptLaunchedAfterCloseIsRefused() throws Exception {
        get(start().letEnd().ended, "the attempt ended");
        close();
        AttemptProbe late = attempt().letEnd();
        assertThrows(RuntimeException.class, () -> backend().launch(late), "launch throws after close");
        assertEquals(0, late.runs.get(), "runs of a refused attempt");
    }

    @Test
    @Rule(5)
    final void closeDoesNotWaitForEverForAnAttempt() throws Exception {
        backend().kill(start());
        close();
    }

    @Test
    @Rule(6)
    final void renewalLeavesRunningAttemptsAlone() throws Exception {
        List<AttemptProbe> running = fillSlots();
        renewThreads();
        assertUndisturbed(running);
    }

    @Test
    @Rule(6)
    final void everySlotRunsAfterARenewal() throws Exception {
        get(start().letEnd().ended, "the attempt ended");
        renewThreads();
        assertDoesNotThrow(this::fillSlots, "attempts run after renewThreads");
    }

    @Test
    @Rule(6)
    final void closeEndsTheThreadsThatWereReplaced() throws Exception {
        List<AttemptProbe> running = fillSlots();
        renewThreads();
        running.forEach(AttemptProbe::letEnd);
        close();
        awaitNoThread();
    }

    @Test
    @Rule(6)
    final void renewalDoesNotUndoClose() {
        close();
        renewThreads();
        AttemptProbe late = attempt().letEnd();
        assertThrows(
                RuntimeException.class, () -> backend().launch(late), "launch throws after close and renewThreads");
    }

    private void renewThreads() {
        assertTimeoutPreemptively(patience(), backend()::renewThreads, "renewThreads returns");
    }

    private ExecutorBackend backend() {
        return requireNonNull(backend);
    }

    private Stream<Thread> runners() {
        return attempts.stream().filter(attempt -> attempt.started.isDone()).map(attempt -> attempt.started.join());
    }

    private void close() {
        assertTimeoutPreemptively(patience(), backend()::close, "close returns");
    }

    private AttemptProbe attempt() {
        AttemptProbe attempt = new AttemptProbe(attempts.size());
        attempts.add(attempt);
        return attempt;
    }

    private AttemptProbe start() throws Exception {
        AttemptProbe attempt = attempt();
        assertTimeoutPreemptively(patience(), () -> backend().launch(attempt), "launch returns");
        get(attempt.started, "an attempt started in a free slot");
        return attempt;
    }

    private List<AttemptProbe> fillSlots() throws Exception {
        List<AttemptProbe> running = new ArrayList<>();
        while (running.size() < backend().capacity()) {
            running.add(start());
        }
        return running;
    }

    private void assertUndisturbed(List<AttemptProbe> running) throws Exception {
        for (AttemptProbe attempt : running) {
            assertFalse(get(attempt.letEnd().interrupted, "the attempt ended"), "another attempt was interrupted");
        }
    }

    private <T> T get(CompletableFuture<T> event, String goal) throws InterruptedException, ExecutionException {
        try {
            return event.get(patience().toMillis(), MILLISECONDS);
        } catch (TimeoutException e) {
            throw new AssertionError("waited " + patience() + " until " + goal, e);
        }
    }

    private record Host(
            String applicationId, Settings settings, ClassLoader classLoader, Path scratchDirectory, int cores)
            implements ExecutorBackend.Context {}
}
