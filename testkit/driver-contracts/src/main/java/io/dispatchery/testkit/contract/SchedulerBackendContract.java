package io.dispatchery.testkit.contract;

import static io.dispatchery.testkit.contract.Waits.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.Needs;
import io.dispatchery.testkit.contract.ExecutorProbe.Action;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The rules of {@link SchedulerBackend}, checked with a real driver and real executors. The host needs room for two
 * executors of one core and 128 MiB. Rule 1 binds core, and so has no test here.
 */
@Timeout(value = 30, unit = MINUTES)
public abstract class SchedulerBackendContract extends Contract {
    /** Means something to a shell, to YAML, to Kubernetes and to YARN. */
    private static final String AWKWARD = "a  'b' \"c\" $HOME $(echo d) `echo e` ${PATH} \\ ; & | * # %s: <f> ";

    private final Set<Thread> earlierThreads = Thread.getAllStackTraces().keySet();
    private Path directory = Path.of("");
    private @Nullable BackendRig rig;

    protected SchedulerBackendContract() {
        super(SchedulerBackend.class);
    }

    protected abstract SchedulerBackend.Provider provider();

    /** The settings that the backend needs to find its host. They win over the suite's own. */
    protected Map<String, String> settings() {
        return Map.of();
    }

    /** Needs for which the backend has a profile of its own. The host must have room for one such executor. */
    protected List<Needs> specialNeeds() {
        return List.of();
    }

    /** How long the host may take to queue and start an executor. */
    protected Duration startPatience() {
        return Duration.ofMinutes(3);
    }

    /** How long the host may take to end an executor, or to tell of its end. */
    protected Duration patience() {
        return Duration.ofMinutes(2);
    }

    /** What the host still holds for the test's application: its jobs, pods or containers. */
    protected List<String> leftovers() throws Exception {
        return List.of();
    }

    /** Whether a thread may outlive the backend, because the JVM, the host or its client library keeps it. */
    protected boolean mayOutlive(Thread thread) {
        return Waits.isKeptByTheJvm(thread);
    }

    @BeforeEach
    final void useDirectory(@TempDir Path temporary) {
        directory = temporary;
    }

    @AfterEach
    final void closeDriver() throws Exception {
        if (rig != null) {
            rig.close();
        }
    }

    @Test
    @Rule(2)
    final void executorGetsItsHeapAndItsOptionsAndEnvironmentFilledIn() throws Exception {
        assumeOwnProcess();
        open(withText("{{APP_ID}}/{{EXECUTOR_ID}}/{{CORES}}/{{HOSTNAME}}/{{WORKER_URL}}"));
        ExecutorLaunch launch = startAndAwait();
        for (Action read : List.of(Action.READ_VARIABLE, Action.READ_PROPERTY)) {
            String seen = probe(read);
            String expected = launch.applicationId() + "/" + launch.executorId() + "/1/[^/{]+/[^{]*";
            assertTrue(seen.matches(expected), read + " gave " + seen);
        }
        assertHeap(launch.memoryBytes());
    }

    @Test
    @Rule(2)
    final void executorGetsTheClassPathOfItsLaunch() throws Exception {
        assumeOwnProcess();
        Path entry = Files.createDirectories(directory.resolve(ExecutorProbe.USERS_ENTRY));
        Files.createFile(entry.resolve(ExecutorProbe.USERS_ENTRY));
        open(Map.of("executor.classpath", entry.toAbsolutePath().toString()));
        startAndAwait();
        assertEquals("true", probe(Action.FIND_USERS_ENTRY), "whether launch.classPath() reached the executor");
    }

    @Test
    @Rule(2)
    final void executorMayPrintMoreThanAPipeHolds() throws Exception {
        assumeOwnProcess();
        open(Map.of());
        startAndAwait();
        // With the probe's classes loaded, only the printing can take long.
        probe(Action.READ_PROPERTY);
        JobHandle printing = rig().probe(Action.PRINT);
        await("the executor's output was taken", patience(), true, printing::isDone);
        printing.get();
    }

    @Test
    @Rule(2)
    final void executorThatCannotStartIsReported() throws Exception {
        assumeOwnProcess();
        open(Map.of("executor.java.options", "-XX:+NoSuchOption"));
        ExecutorLaunch launch = nextLaunch();
        rig().backend().start(launch);
        assertFalse(awaitExit(launch, startPatience()).blameless(), "a failed start was reported as blameless");
    }

    @Test
    @Rule(3)
    final void startIsReported() throws Exception {
        assumeOwnProcess();
        open(Map.of());
        String id = startAndAwait().executorId();
        await("running was reported", patience(), true, () -> rig().running.contains(id));
    }

    @Test
    @Rule(3)
    final void crashIsReportedWithAReason() throws Exception {
        assumeOwnProcess();
        open(Map.of());
        ExecutorLaunch launch = startAndAwait();
        var unused = rig().probe(Action.CRASH);
        await("the executor crashed", startPatience(), List.of(), rig()::connected);
        ExitCause cause = awaitExit(launch, patience());
        assertFalse(cause.reason().isBlank(), "the report has no reason");
        assertFalse(cause.blameless(), "a crash was reported as blameless");
    }

    @Test
    @Rule(4)
    final void stopEndsThatExecutorAndNoOther() throws Exception {
        open(Map.of());
        String first = startAndAwait().executorId();
        String second = startAndAwait().executorId();
        rig().backend().stop(first);
        await("only the other is left", patience(), List.of(second), rig()::connected);
        rig().backend().stop(first);
        rig().backend().stop("unknown");
        probe(Action.READ_PROPERTY);
        assertEquals(List.of(second), rig().connected());
    }

    @Test
    @Rule(4)
    final void stopEndsAnExecutorThatIsStillOnItsWay() throws Exception {
        open(Map.of());
        ExecutorLaunch early = nextLaunch();
        rig().backend().start(early);
        rig().backend().stop(early.executorId());
        String later = startAndAwait().executorId();
        await("only the later one is left", patience(), List.of(later), rig()::connected);
    }

    @Test
    @Rule(4)
    final void stopEndsAStuckExecutor() throws Exception {
        assumeOwnProcess();
        open(Map.of());
        ExecutorLaunch launch = startAndAwait();
        // With the probe's classes loaded, the silence below is the freeze and not a slow first task.
        probe(Action.READ_PROPERTY);
        var unused = rig().probe(Action.FREEZE);
        await("the executor froze", startPatience(), true, this::isSilent);
        rig().backend().stop(launch.executorId());
        await("the stuck executor is gone", patience(), List.of(), rig()::connected);
    }

    @Test
    @Rule(5)
    final void textStaysTextAndTheSecretIsOnNoCommandLine() throws Exception {
        assumeOwnProcess();
        open(withText(AWKWARD + "end"));
        ExecutorLaunch launch = startAndAwait();
        assertEquals(AWKWARD + "end", probe(Action.READ_VARIABLE), "the variable changed");
        assertEquals(AWKWARD + "end", probe(Action.READ_PROPERTY), "the option changed");
        String lines = probe(Action.READ_COMMAND_LINES)
                + ExecutorProbe.commandLines(ProcessHandle.current().descendants());
        for (String secret : launch.credentials().values()) {
            assertFalse(lines.contains(secret), "the secret is on a command line");
        }
    }

    @Test
    @Rule(6)
    final void closeLeavesNothing() throws Exception {
        open(Map.of());
        if (provider().startsExecutors()) {
            startAndAwait();
            rig().backend().start(nextLaunch());
        }
        rig().backend().stop("unknown");
        assertTimeoutPreemptively(patience(), rig().backend()::close, "close is not bounded");
        assertTimeoutPreemptively(patience(), rig().backend()::close, "a second close is not bounded");
        await("no executor is left", patience(), List.of(), rig()::connected);
        await("the host holds nothing", patience(), List.of(), this::leftovers);
        rig().close();
        Waits.awaitNoThreadSince(earlierThreads, this::mayOutlive, patience());
        await("no file is left", patience(), List.of(), () -> {
            try (Stream<Path> files = Files.list(directory.resolve("scratch"))) {
                return files.toList();
            }
        });
    }

    @Test
    @Rule(7)
    final void executorHasTheProfileThatWasOffered() throws Exception {
        assumeFalse(specialNeeds().isEmpty(), "it has no profile of its own");
        for (Needs needs : specialNeeds()) {
            open(Map.of("executors", "0", "executors.max", "1"));
            ExecutorProfile offer =
                    rig().backend().profileFor(WaitingTasks.of(needs), ExecutorProfile.of(1, 128 << 20));
            assertTrue(offer.suits(needs), "the offer for " + needs + " is " + offer);
            var unused = rig().probe(Action.READ_HEAP, needs);
            ExecutorProfile profile = startAndAwait().profile();
            ExecutorInfo executor = rig().executors().get(0);
            assertEquals(profile.cores(), executor.cores(), "the cores");
            assertEquals(profile.resources(), executor.resources(), "the resources");
            assertEquals(profile.labels(), executor.labels(), "the labels");
            if (!provider().runsInThisJvm()) {
                assertHeap(profile.memoryBytes());
            }
            rig().close();
        }
    }

    @Test
    @Rule(8)
    final void executorHasTheClassPathOfTheContext() throws Exception {
        assumeOwnProcess();
        open(Map.of());
        startAndAwait();
        assumeTrue(
                rig().askedForClassPath,
                "it never calls executorClassPath(), which is right only if its executors have jars of their own");
        assertEquals("true", probe(Action.FIND_RESOURCE), "whether the last entry reached the executor");
    }

    /** Some collectors do not count a space that they keep empty. */
    private void assertHeap(long bytes) throws Exception {
        assertEquals((double) bytes, Double.parseDouble(probe(Action.READ_HEAP)), bytes * 0.15, "the heap's size");
    }

    private void assumeOwnProcess() {
        assumeFalse(provider().runsInThisJvm(), "its executors have no process of their own");
    }

    private static Map<String, String> withText(String text) {
        return Map.of(
                "executor.env",
                ExecutorProbe.VARIABLE + "=" + text,
                "executor.java.options",
                "'-D" + ExecutorProbe.PROPERTY + "=" + text.replace("'", "'\\''") + "'");
    }

    private void open(Map<String, String> particular) throws Exception {
        Map<String, String> all = new HashMap<>(Map.of(
                "executors", "2",
                "executor.cores", "1",
                "executor.memory", "128m",
                "executor.timeout", "1h",
                "host", "127.0.0.1",
                "scratch.dir",
                        Files.createDirectories(directory.resolve("scratch")).toString()));
        all.putAll(settings());
        all.putAll(particular);
        // These executors live for a second or two, which the optimising compiler only slows.
        all.merge("executor.java.options", "-XX:TieredStopAtLevel=1", (given, quick) -> quick + " " + given);
        rig = new BackendRig(provider(), all, directory.resolve("classes"));
    }

    private BackendRig rig() {
        return requireNonNull(rig);
    }

    private ExecutorLaunch nextLaunch() throws InterruptedException {
        assumeTrue(provider().startsExecutors(), "it starts no executors");
        return requireNonNull(rig().launches.poll(1, MINUTES), "the driver asked for no executor");
    }

    private ExecutorLaunch startAndAwait() throws Exception {
        ExecutorLaunch launch = nextLaunch();
        String id = launch.executorId();
        rig().backend().start(launch);
        await(launch + " registered", startPatience(), true, () -> {
            assertFalse(
                    rig().exits.containsKey(id),
                    () -> launch + " did not start: " + rig().exits.get(id));
            return rig().connected().contains(id);
        });
        return launch;
    }

    private ExitCause awaitExit(ExecutorLaunch launch, Duration limit) throws Exception {
        await("the exit was reported", limit, true, () -> rig().exits.containsKey(launch.executorId()));
        return requireNonNull(rig().exits.get(launch.executorId()));
    }

    private String probe(Action action) throws Exception {
        return new String(
                rig().probe(action)
                        .get(startPatience().toMillis(), MILLISECONDS)
                        .results()
                        .get(0),
                UTF_8);
    }

    private boolean isSilent() throws Exception {
        try {
            rig().probe(Action.READ_PROPERTY).get(500, MILLISECONDS);
            return false;
        } catch (TimeoutException e) {
            return true;
        }
    }
}
