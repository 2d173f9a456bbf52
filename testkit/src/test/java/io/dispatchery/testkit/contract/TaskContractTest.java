package io.dispatchery.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.Task;
import io.dispatchery.api.task.TaskContext;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TaskContractTest {
    /** Each with the test that must notice it, and what that test then says. */
    enum Flaw {
        NONE("", ""),
        STATE_IN_THE_RESULT("attemptsThatShareATaskGiveWhatEachGivesAlone", "expected"),
        STATE_IN_THE_OUTPUT("attemptsThatShareATaskGiveWhatEachGivesAlone", "expected"),
        EFFECT_NAMED_AFTER_THE_PARTITION("partitionThatRunsTwiceGivesWhatItGivesOnce", "FileAlreadyExists"),
        NEEDS_ONE_EXECUTOR("partitionsOnSeveralExecutorsGiveWhatTheyGiveOnOne", "is on another executor"),
        NEEDS_ONE_JVM("partitionsOnSeveralExecutorsGiveWhatTheyGiveOnOne", "outputs on several executors"),
        HIDES_FAILURE("workThatCannotBeDoneFailsTheJob", "nothing was thrown"),
        IGNORES_KILLS("attemptEndsWhenKilledUnderWay", "no killed attempt runs"),
        LEAVES_A_THREAD("successLeavesNothing", "no thread is left"),
        LEAVES_A_FILE_ON_FAILURE("failureLeavesNothing", "no file is left"),
        LEAVES_AN_ORPHAN_WHEN_KILLED("killLeavesNothing", "no process is left"),
        IGNORES_A_BAD_PAYLOAD("unreadablePayloadFailsTheJob", "nothing was thrown"),
        HANGS_ON_A_BAD_PAYLOAD("unreadablePayloadFailsTheJob", "TimeoutException");

        final String test;
        final String complaint;

        Flaw(String test, String complaint) {
            this.test = test;
            this.complaint = complaint;
        }
    }

    private static final byte WORK = 0;
    private static final byte FAIL = 1;
    private static final byte WAIT = 2;

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void flawIsNoticed(Flaw flaw) throws Exception {
        Method test = TaskContract.class.getDeclaredMethod(flaw.test);
        Throwable failure = null;
        // On a busy machine, a wait may run out before the one that the flaw makes endless.
        for (long millis = flaw == Flaw.NEEDS_ONE_JVM ? 20_000 : 250;
                millis < 30_000 && !String.valueOf(failure).contains(flaw.complaint);
                millis *= 2) {
            failure = failure(flaw, test, Duration.ofMillis(millis));
        }
        assertThat(failure).hasMessageContaining(flaw.complaint);
    }

    @Test
    void kindWithNoFlawPasses() throws Exception {
        for (Method test : TaskContract.class.getDeclaredMethods()) {
            if (test.isAnnotationPresent(Rule.class)) {
                assertThat(failure(Flaw.NONE, test, Duration.ofSeconds(30))).isNull();
            }
        }
    }

    private Throwable failure(Flaw flaw, Method test, Duration patience) throws Exception {
        Suite suite = new Suite(flaw, patience, Files.createTempDirectory(directory, "effects"));
        suite.startDriver(Files.createTempDirectory(directory, "scratch"));
        try {
            test.invoke(suite);
            return null;
        } catch (InvocationTargetException e) {
            return e.getCause();
        } finally {
            suite.over.complete(true);
            suite.orphans.forEach(ProcessHandle::destroyForcibly);
            suite.closeDriver();
        }
    }

    /** Its attempts read a static field that only the driver's JVM has set. */
    public static final class StaticTable implements Task.Provider {
        static volatile byte entry;

        @Override
        public String name() {
            return "flawed";
        }

        @Override
        public Task prepare(byte[] payload, Task.Context host) {
            return context -> new byte[] {entry};
        }
    }

    private static final class Suite extends TaskContract {
        private final Flaw flaw;
        private final Duration patience;
        private final Path effects;
        private final CompletableFuture<Boolean> over = new CompletableFuture<>();
        private final List<ProcessHandle> orphans = new CopyOnWriteArrayList<>();
        private final Map<String, String> firstExecutors = new ConcurrentHashMap<>();
        private volatile boolean waiting;

        Suite(Flaw flaw, Duration patience, Path effects) {
            this.patience = patience;
            this.flaw = flaw;
            this.effects = effects;
        }

        @Override
        protected Task.Provider provider() {
            if (flaw == Flaw.NEEDS_ONE_JVM) {
                StaticTable.entry = 7;
                return new StaticTable();
            }
            return new Task.Provider() {
                @Override
                public String name() {
                    return "flawed";
                }

                @Override
                public Task prepare(byte[] payload, Task.Context host) throws Exception {
                    if (payload.length != 1 && flaw == Flaw.HANGS_ON_A_BAD_PAYLOAD) {
                        over.join();
                    }
                    if (payload.length != 1 && flaw != Flaw.IGNORES_A_BAD_PAYLOAD) {
                        throw new IOException("a bad payload");
                    }
                    AtomicInteger runs = new AtomicInteger();
                    return context -> switch (payload.length == 1 ? payload[0] : WORK) {
                        case FAIL -> fail(host);
                        case WAIT -> waitForTheKill(context);
                        default -> work(host, context, runs.getAndIncrement());
                    };
                }
            };
        }

        private byte[] work(Task.Context host, TaskContext context, int earlierRuns) throws IOException {
            String stage = host.applicationId() + "-" + context.stageId();
            String first = firstExecutors.computeIfAbsent(stage, key -> context.executorId());
            if (flaw == Flaw.NEEDS_ONE_EXECUTOR && !first.equals(context.executorId())) {
                throw new PermanentFailureException("the stage's table is on another executor");
            }
            long name = flaw == Flaw.EFFECT_NAMED_AFTER_THE_PARTITION ? context.partition() : context.attemptId();
            Files.createFile(effects.resolve(stage + "-" + name));
            if (flaw == Flaw.LEAVES_A_THREAD) {
                new Thread(over::join).start();
            }
            context.output().segment(1).write(flaw == Flaw.STATE_IN_THE_OUTPUT ? earlierRuns : 0);
            return new byte[] {(byte) (flaw == Flaw.STATE_IN_THE_RESULT ? earlierRuns : 0)};
        }

        private byte[] fail(Task.Context host) throws IOException {
            if (flaw == Flaw.HIDES_FAILURE) {
                return new byte[0];
            }
            if (flaw == Flaw.LEAVES_A_FILE_ON_FAILURE) {
                Files.createTempFile(host.scratchDirectory(), "half", "done");
            }
            throw new IOException("it cannot be done");
        }

        private byte[] waitForTheKill(TaskContext context) throws Exception {
            if (flaw == Flaw.LEAVES_AN_ORPHAN_WHEN_KILLED) {
                Process shell = new ProcessBuilder("sh", "-c", "sleep 300 & echo; wait").start();
                context.onCompletion(shell::destroyForcibly);
                shell.getInputStream().read();
                orphans.addAll(shell.descendants().toList());
            }
            waiting = true;
            if (flaw == Flaw.IGNORES_KILLS) {
                over.join();
            }
            new CountDownLatch(1).await();
            return new byte[0];
        }

        @Override
        protected Stage working(Driver driver) {
            return Stage.of("flawed", new byte[] {WORK}, 3);
        }

        @Override
        protected Stage failing(Driver driver) {
            return Stage.of("flawed", new byte[] {FAIL}, 1);
        }

        @Override
        protected Stage endless(Driver driver) {
            return Stage.of("flawed", new byte[] {WAIT}, 1);
        }

        @Override
        protected boolean isUnderWay() {
            return waiting;
        }

        @Override
        protected Duration patience() {
            return patience;
        }
    }
}
