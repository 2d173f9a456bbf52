package io.dispatchery.testkit.contract;

import static io.dispatchery.testkit.contract.Waits.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobResult;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.Task;
import io.dispatchery.testkit.contract.TaskRig.Mode;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The rules of {@link Task}, checked with a real driver and an executor of two cores in this JVM, and once with
 * several executors. The author supplies three stages of the kind: one that works, one that fails and one that never
 * ends.
 */
public abstract class TaskContract extends Contract {
    private final Set<Thread> earlierThreads = Thread.getAllStackTraces().keySet();
    private final List<ProcessHandle> earlierProcesses =
            ProcessHandle.current().descendants().toList();
    private Path scratch = Path.of("");
    private @Nullable TaskRig rig;

    protected TaskContract() {
        super(Task.class);
    }

    protected abstract Task.Provider provider();

    /** A new stage of two or more partitions. Every such stage gives the same results and the same output. */
    protected abstract Stage working(Driver driver) throws Exception;

    /** A stage whose work cannot be done. */
    protected abstract Stage failing(Driver driver) throws Exception;

    /** A stage whose attempts run until they are killed. */
    protected abstract Stage endless(Driver driver) throws Exception;

    /** Whether an endless attempt has got as far as its wait, with all that it starts. The suite then kills it. */
    protected boolean isUnderWay() throws Exception {
        return true;
    }

    /** Payloads that the kind cannot read. Empty if it reads any. */
    protected List<byte[]> unreadablePayloads() {
        return List.of(new byte[0], "\u007f\u007f is no payload".getBytes(UTF_8));
    }

    /** What the stages need, such as {@code executor.resources}. */
    protected Map<String, String> settings() {
        return Map.of();
    }

    /**
     * Whether the kind is also tried on executor processes, which build its provider themselves. By default it is if they
     * can: if the provider has a public class, and a public constructor with no parameters.
     */
    protected boolean crossesProcesses() {
        Class<?> type = provider().getClass();
        return Modifier.isPublic(type.getModifiers())
                && Stream.of(type.getConstructors()).anyMatch(constructor -> constructor.getParameterCount() == 0);
    }

    /** How long a job may take, and a killed attempt to end. */
    protected Duration patience() {
        return Duration.ofSeconds(30);
    }

    /** What attempts left outside this JVM's threads, its descendants and the scratch directory. */
    protected List<String> leftovers() throws Exception {
        return List.of();
    }

    /** Whether a thread may outlive the task, because the JVM or a library keeps it. */
    protected boolean mayOutlive(Thread thread) {
        return Waits.isKeptByTheJvm(thread);
    }

    /** A stage that writes these records, one list for each partition, as the input of a kind that reads a dataset. */
    protected static Stage records(Driver driver, List<? extends List<?>> partitions) {
        return GivenRecords.of(partitions, driver.serializer());
    }

    @BeforeEach
    final void startDriver(@TempDir Path directory) {
        scratch = directory;
        rig = new TaskRig(provider(), allSettings(), directory);
    }

    @AfterEach
    final void closeDriver() {
        if (rig != null) {
            rig.close();
        }
    }

    @Test
    @Rule(1)
    final void attemptsThatShareATaskGiveWhatEachGivesAlone() throws Exception {
        assertEquals(outcome(Mode.APART), outcome(Mode.TOGETHER));
    }

    @Test
    @Rule(2)
    final void partitionThatRunsTwiceGivesWhatItGivesOnce() throws Exception {
        assertEquals(outcome(Mode.SHARED), outcome(Mode.TWICE));
    }

    @Test
    @Rule(2)
    final void partitionsOnSeveralExecutorsGiveWhatTheyGiveOnOne() throws Exception {
        List<String> onOne = outcome(Mode.SHARED);
        Stage model = working(rig().driver);
        try (SpreadRig several =
                new SpreadRig(provider(), crossesProcesses(), model, allSettings(), scratch.resolve("classes"))) {
            Stage stage = several.spread(working(several.driver));
            assertEquals(onOne, outcome(several.driver, stage), "the results and outputs on several executors");
        }
    }

    @Test
    @Rule(3)
    final void workThatCannotBeDoneFailsTheJob() throws Exception {
        assertFails(failing(rig().driver));
    }

    @Test
    @Rule(4)
    final void attemptEndsWhenKilledAsItStarts() throws Exception {
        kill(startEndless());
    }

    @Test
    @Rule(4)
    final void attemptEndsWhenKilledUnderWay() throws Exception {
        kill(underWay());
    }

    @Test
    @Rule(5)
    final void successLeavesNothing() throws Exception {
        run(working(rig().driver));
        assertNothingIsLeft(List.of());
    }

    @Test
    @Rule(5)
    final void failureLeavesNothing() throws Exception {
        assertFails(failing(rig().driver));
        assertNothingIsLeft(List.of());
    }

    @Test
    @Rule(5)
    final void killLeavesNothing() throws Exception {
        JobHandle job = underWay();
        // A process whose parent is killed is no longer among this JVM's descendants.
        List<ProcessHandle> beforeTheKill =
                ProcessHandle.current().descendants().toList();
        kill(job);
        assertNothingIsLeft(beforeTheKill);
    }

    @Test
    @Rule(6)
    final void unreadablePayloadFailsTheJob() throws Exception {
        assumeFalse(unreadablePayloads().isEmpty(), "the kind reads any payload");
        for (byte[] payload : unreadablePayloads()) {
            Stage stage = working(rig().driver);
            rig().substitute = payload;
            assertFails(stage);
        }
    }

    private TaskRig rig() {
        return requireNonNull(rig);
    }

    private Map<String, String> allSettings() {
        // The release of a task may wait for a heartbeat.
        Map<String, String> all =
                new HashMap<>(Map.of("executor.cores", "2", "heartbeat.interval", "50ms", "placement.timeout", "2s"));
        all.putAll(settings());
        return all;
    }

    private JobResult run(Stage stage) throws Exception {
        return run(rig().driver, stage);
    }

    private JobResult run(Driver driver, Stage stage) throws Exception {
        return driver.submit(JobSpec.of(stage)).get(patience().toMillis(), MILLISECONDS);
    }

    private void assertFails(Stage stage) {
        assertThrows(ExecutionException.class, () -> run(stage), "the job fails");
    }

    private List<String> outcome(Mode mode) throws Exception {
        Stage stage = working(rig().driver);
        assertTrue(stage.partitions() >= 2, "the working stage has two or more partitions");
        rig().mode = mode;
        return outcome(rig().driver, stage);
    }

    /** The results of a stage, and then the digests of its output. */
    private List<String> outcome(Driver driver, Stage stage) throws Exception {
        try (Lease kept = driver.retain(stage)) {
            List<byte[]> parts = new ArrayList<>(run(driver, stage).results());
            parts.addAll(run(driver, OutputDigests.of(stage)).results());
            return parts.stream().map(HexFormat.of()::formatHex).toList();
        }
    }

    private JobHandle startEndless() throws Exception {
        JobHandle job = rig().driver.submit(JobSpec.of(endless(rig().driver)));
        await("an attempt started", patience(), true, () -> rig().started.get() > 0);
        return job;
    }

    private JobHandle underWay() throws Exception {
        JobHandle job = startEndless();
        await("the attempt is under way", patience(), true, this::isUnderWay);
        assertThrows(TimeoutException.class, () -> job.get(100, MILLISECONDS), "the endless stage goes on");
        return job;
    }

    private void kill(JobHandle job) throws Exception {
        job.cancel(true);
        await("no killed attempt runs", patience(), 0, rig().running::get);
    }

    private void assertNothingIsLeft(List<ProcessHandle> seen) throws Exception {
        await("no attempt runs", patience(), 0, rig().running::get);
        await("every task is released", patience(), 0, rig().unreleased::get);
        await("no process is left", patience(), List.of(), () -> processesLeft(seen));
        await("no file is left", patience(), List.of(), this::filesLeft);
        await("nothing else is left", patience(), List.of(), this::leftovers);
        rig().close();
        Waits.awaitNoThreadSince(earlierThreads, this::mayOutlive, patience());
    }

    /** A dead process that nobody has reaped counts as alive, but has no command. */
    private List<String> processesLeft(List<ProcessHandle> seen) {
        return Stream.concat(seen.stream(), ProcessHandle.current().descendants())
                .filter(process -> !earlierProcesses.contains(process) && process.isAlive())
                .flatMap(process -> process.info().command().stream())
                .toList();
    }

    private List<Path> filesLeft() throws IOException {
        try (Stream<Path> files = Files.list(scratch)) {
            return files.toList();
        }
    }
}
