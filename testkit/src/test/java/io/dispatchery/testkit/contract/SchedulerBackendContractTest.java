package io.dispatchery.testkit.contract;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.backend.DriverInfo;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExecutorProfile;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.backend.WaitingTasks;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.backend.process.ProcessBackend;
import io.dispatchery.core.host.Teardown;
import io.dispatchery.transport.local.LocalBackendProvider;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SchedulerBackendContractTest {
    private final Teardown teardown = new Teardown();

    enum Flaw {
        NEVER_STARTS("stopEndsThatExecutorAndNoOther", "registered"),
        DROPS_THE_ENVIRONMENT("executorGetsItsHeapAndItsOptionsAndEnvironmentFilledIn", "READ_VARIABLE gave null"),
        DROPS_THE_HEAP("executorGetsItsHeapAndItsOptionsAndEnvironmentFilledIn", "the heap's size"),
        DROPS_THE_USERS_CLASS_PATH("executorGetsTheClassPathOfItsLaunch", "launch.classPath()"),
        NEVER_READS_THE_OUTPUT("executorMayPrintMoreThanAPipeHolds", "the executor's output was taken"),
        NEVER_REPORTS_RUNNING("startIsReported", "running was reported"),
        HIDES_A_FAILED_START("executorThatCannotStartIsReported", "the exit was reported"),
        EXCUSES_A_CRASH("crashIsReportedWithAReason", "a crash was reported as blameless"),
        IGNORES_STOP("stopEndsThatExecutorAndNoOther", "only the other is left"),
        STOPS_ALL("stopEndsThatExecutorAndNoOther", "only the other is left"),
        MISSES_AN_EARLY_STOP("stopEndsAnExecutorThatIsStillOnItsWay", "only the later one is left"),
        EXPANDS_TEXT("textStaysTextAndTheSecretIsOnNoCommandLine", "the variable changed"),
        SHOWS_THE_SECRET("textStaysTextAndTheSecretIsOnNoCommandLine", "the secret is on a command line"),
        STARTS_FROM_THE_TEMPLATE("executorHasTheProfileThatWasOffered", "the labels"),
        DROPS_PART_OF_THE_CLASS_PATH("executorHasTheClassPathOfTheContext", "whether the last entry reached"),
        LEAVES_AN_EXECUTOR("closeLeavesNothing", "no executor is left"),
        LEAVES_A_THREAD("closeLeavesNothing", "forgotten"),
        LEAVES_A_FILE("closeLeavesNothing", "no file is left");

        final String test;
        final String complaint;

        Flaw(String test, String complaint) {
            this.test = test;
            this.complaint = complaint;
        }

        boolean needsProcesses() {
            return Set.of(
                            DROPS_THE_ENVIRONMENT,
                            DROPS_THE_HEAP,
                            DROPS_THE_USERS_CLASS_PATH,
                            DROPS_PART_OF_THE_CLASS_PATH,
                            NEVER_READS_THE_OUTPUT,
                            NEVER_REPORTS_RUNNING,
                            HIDES_A_FAILED_START,
                            EXCUSES_A_CRASH,
                            EXPANDS_TEXT,
                            SHOWS_THE_SECRET)
                    .contains(this);
        }
    }

    @AfterEach
    void endWhatWasLeft() {
        teardown.close();
    }

    @ParameterizedTest
    @EnumSource
    void flawIsCaught(Flaw flaw, @TempDir Path directory) throws Exception {
        SchedulerBackendContract suite = new SchedulerBackendContract() {
            @Override
            protected SchedulerBackend.Provider provider() {
                return new FlawedProvider(flaw);
            }

            @Override
            protected List<Needs> specialNeeds() {
                return List.of(Needs.ONE_CORE.withLabel("disk", "ssd"));
            }

            @Override
            protected Duration startPatience() {
                boolean runsOut = flaw == Flaw.NEVER_STARTS || flaw == Flaw.HIDES_A_FAILED_START;
                return runsOut ? Duration.ofMillis(100) : super.startPatience();
            }

            /** Short, unless the flaw shows without a wait. */
            @Override
            protected Duration patience() {
                return flaw.needsProcesses() && !flaw.name().startsWith("NEVER")
                        ? super.patience()
                        : Duration.ofMillis(flaw.name().startsWith("LEAVES") ? 1_000 : 200);
            }
        };
        suite.useDirectory(directory);
        teardown.then(suite::closeDriver);

        assertThatThrownBy(() -> SchedulerBackendContract.class
                        .getDeclaredMethod(flaw.test)
                        .invoke(suite))
                .isInstanceOf(InvocationTargetException.class)
                .cause()
                .hasMessageContaining(flaw.complaint);
    }

    private final class FlawedProvider implements SchedulerBackend.Provider {
        private final Flaw flaw;
        private final SchedulerBackend.Provider sound;

        FlawedProvider(Flaw flaw) {
            this.flaw = flaw;
            this.sound = flaw.needsProcesses() ? new ProcessBackend.Provider() : new LocalBackendProvider();
        }

        @Override
        public String name() {
            return "flawed";
        }

        @Override
        public String transport() {
            return sound.transport();
        }

        @Override
        public boolean runsInThisJvm() {
            return sound.runsInThisJvm();
        }

        @Override
        public SchedulerBackend create(SchedulerBackend.Context context) throws Exception {
            return new FlawedBackend(teardown.add(sound.create(misreporting(context))), flaw, context);
        }

        private SchedulerBackend.Context misreporting(SchedulerBackend.Context context) {
            return (SchedulerBackend.Context) java.lang.reflect.Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {SchedulerBackend.Context.class},
                    (proxy, method, arguments) -> {
                        if (method.getName().equals("running") && flaw == Flaw.NEVER_REPORTS_RUNNING) {
                            return null;
                        }
                        if (method.getName().equals("executorClassPath") && flaw == Flaw.DROPS_PART_OF_THE_CLASS_PATH) {
                            List<Path> entries = context.executorClassPath();
                            return entries.subList(0, entries.size() - 1);
                        }
                        boolean exit = method.getName().equals("exited");
                        if (exit && flaw == Flaw.EXCUSES_A_CRASH) {
                            arguments[1] = ExitCause.preempted("it happens");
                        }
                        return exit && flaw == Flaw.HIDES_A_FAILED_START ? null : method.invoke(context, arguments);
                    });
        }
    }

    private final class FlawedBackend implements SchedulerBackend {
        private final SchedulerBackend sound;
        private final Flaw flaw;
        private final Context context;
        private ExecutorLaunch template;

        FlawedBackend(SchedulerBackend sound, Flaw flaw, Context context) {
            this.sound = sound;
            this.flaw = flaw;
            this.context = context;
        }

        @Override
        public void driverStarted(DriverInfo driver) {
            template = driver.template();
        }

        @Override
        public ExecutorProfile profileFor(WaitingTasks tasks, ExecutorProfile usual) {
            return usual.withLabel("disk", "ssd");
        }

        @Override
        public void start(ExecutorLaunch launch) throws Exception {
            List<String> options = new ArrayList<>(launch.javaOptions());
            Map<String, String> environment = new HashMap<>(launch.environment());
            switch (flaw) {
                case NEVER_STARTS -> {
                    return;
                }
                case NEVER_READS_THE_OUTPUT -> {
                    startOnPipes(launch.fill("localhost", ""));
                    return;
                }
                case STARTS_FROM_THE_TEMPLATE -> {
                    sound.start(
                            launch.toBuilder().arguments(template.arguments()).build());
                    return;
                }
                case DROPS_THE_HEAP -> options.removeIf(option -> option.startsWith("-Xmx"));
                case DROPS_THE_ENVIRONMENT -> environment.clear();
                case EXPANDS_TEXT -> environment.replaceAll((name, value) -> value.replace("$HOME", "/home"));
                case SHOWS_THE_SECRET ->
                    options.add("-Dsecret=" + launch.credentials().values());
                case LEAVES_A_FILE ->
                    Files.createTempFile(
                            Path.of(context.settings().get(StandardSettings.SCRATCH_DIRECTORY)), "job", "");
                case LEAVES_A_THREAD -> {
                    CompletableFuture<Void> end = new CompletableFuture<>();
                    new Thread(end::join, "forgotten").start();
                    teardown.then(() -> end.complete(null));
                }
                default -> {}
            }
            sound.start(launch.toBuilder()
                    .javaOptions(options)
                    .classPath(flaw == Flaw.DROPS_THE_USERS_CLASS_PATH ? List.of() : launch.classPath())
                    .environment(environment)
                    .build());
        }

        private void startOnPipes(ExecutorLaunch launch) throws IOException {
            ProcessBuilder builder = new ProcessBuilder(
                    launch.withHome(context.scratchDirectory().resolve("home").toString())
                            .command(
                                    Path.of(System.getProperty("java.home"), "bin", "java")
                                            .toString(),
                                    context.executorClassPath()));
            builder.environment().putAll(launch.credentials());
            Process child = builder.start();
            teardown.then(() -> child.destroyForcibly().onExit().join());
        }

        @Override
        public void stop(String executorId) throws Exception {
            if (flaw == Flaw.STOPS_ALL) {
                sound.close();
            } else if (flaw != Flaw.IGNORES_STOP && flaw != Flaw.MISSES_AN_EARLY_STOP) {
                sound.stop(executorId);
            }
        }

        @Override
        public void close() {
            if (flaw != Flaw.LEAVES_AN_EXECUTOR) {
                sound.close();
            }
        }
    }
}
