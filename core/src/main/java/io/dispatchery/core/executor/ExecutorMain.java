package io.dispatchery.core.executor;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.plugin.DaemonThreads;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.host.Scratch;
import io.dispatchery.core.host.ThreadOwner;
import io.dispatchery.core.jar.CommonPoolThreads;
import io.dispatchery.core.jar.PluginLoader;
import io.dispatchery.core.output.LogFile;
import io.dispatchery.core.output.StandardStreams;
import io.dispatchery.core.rpc.Secret;
import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An executor as a process. */
public final class ExecutorMain {
    /** With this system property, an executor ends when its standard input does, as it will when its parent dies. */
    public static final String LIFELINE_PROPERTY = "dispatchery.lifeline";

    private static final Duration EXIT_PATIENCE = Duration.ofSeconds(2);

    private ExecutorMain() {}

    public static void main(String[] arguments) {
        CommonPoolThreads.install();
        // Halting, since a task may have left a thread or a shutdown hook that would keep this JVM alive.
        Runtime.getRuntime().halt(run(List.of(arguments)));
    }

    /** Runs an executor that has this JVM to itself, until it ends. Returns the status that the JVM should halt with. */
    public static int run(List<String> arguments) {
        System.setProperty("kryo.unsafe", "false");
        LogFile log = openLog();
        StandardStreams.takeOver();
        DeadThreads deadThreads = new DeadThreads();
        Thread.setDefaultUncaughtExceptionHandler(deadThreads);
        ShutdownHooks hooks = new ShutdownHooks(() -> System.exit(0));
        ExecutorArguments parsed = null;
        ExecutorRuntime.End end;
        try {
            parsed = ExecutorArguments.parse(arguments, System.getenv());
            try {
                end = serve(parsed, deadThreads, hooks, log);
            } catch (JvmTakeover.OtherCharset needed) {
                return follow(Relaunch.withOption("-D" + JvmDefaults.CHARSET + "=" + needed.charset, arguments));
            }
        } catch (DispatcheryException e) {
            end = new ExecutorRuntime.End(String.valueOf(e.getMessage()), false, false);
        }
        if (!end.orderly()) {
            System.err.println("dispatchery: " + end.reason());
        }
        if (end.orphaned() && parsed != null && !parsed.home().isEmpty()) {
            deleteHome(Path.of(parsed.home()));
        }
        System.out.flush();
        hooks.finishExit();
        return end.orderly() ? 0 : 1;
    }

    /** Returns null if the backend names no file, or one that cannot be capped. */
    private static @Nullable LogFile openLog() {
        String path = System.getenv(ExecutorLaunch.LOG_FILE_VARIABLE);
        if (path == null) {
            return null;
        }
        try {
            LogFile log = new LogFile(path);
            System.setOut(log.stream(FileDescriptor.out));
            System.setErr(log.stream(FileDescriptor.err));
            return log;
        } catch (IOException e) {
            System.err.println("dispatchery: cannot limit the size of this log: " + e);
            return null;
        }
    }

    private static ExecutorRuntime.End serve(
            ExecutorArguments arguments, DeadThreads deadThreads, ShutdownHooks hooks, @Nullable LogFile log) {
        Secret secret = Secret.configured(Settings.of(arguments.settings()))
                .orElseThrow(() -> new DispatcheryException("an executor needs the driver's secret; put it in "
                        + ExecutorLaunch.SECRET_VARIABLE + ", or in a file named by the setting secret.file"));
        Lifeline lifeline = Boolean.getBoolean(LIFELINE_PROPERTY)
                ? Lifeline.hold(() -> {
                    endDescendants();
                    Runtime.getRuntime().halt(1);
                })
                : null;
        // The driver names the directories that it has, which another machine needs only for a transport.
        List<Path> plugins = new ArrayList<>(arguments.plugins());
        plugins.removeIf(directory -> !Files.exists(directory));
        ClassLoader loader = PluginLoader.withClasses(plugins, ExecutorMain.class.getClassLoader());
        AtomicReference<@Nullable ExecutorRuntime> started = new AtomicReference<>();
        Runnable onExit = () -> {
            ExecutorRuntime toDrain = started.get();
            if (!hooks.holdExit() && toDrain != null) {
                drainAndHalt(toDrain);
            }
        };
        Runtime.getRuntime().addShutdownHook(new Thread(onExit, "dispatchery-drain"));
        ExecutorRuntime executor = ExecutorRuntime.inOwnProcess(arguments, secret, loader, deadThreads, deadline -> {
            hooks.run(deadline);
            endDescendants();
        });
        started.set(executor);
        if (log != null) {
            log.limit(executor.logBytes());
        }
        if (lifeline != null) {
            lifeline.attach(executor);
        }
        ExecutorRuntime.End end = executor.ended().join();
        if (lifeline != null) {
            lifeline.release();
        }
        return end;
    }

    /** A backend ends what tasks have started only when it kills their executor. */
    private static void endDescendants() {
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    }

    /** Passes a signal on to the child, and returns its status. By its handle, so that its lifeline stays open. */
    private static int follow(Process child) {
        Runnable drain = () -> {
            child.toHandle().destroy();
            Runtime.getRuntime().halt(child.onExit().join().exitValue());
        };
        Runtime.getRuntime().addShutdownHook(new Thread(drain, "dispatchery-drain"));
        return child.onExit().join().exitValue();
    }

    /** Holds up the JVM's exit after a signal. An exit that a task asked for is a crash, and gets no such help. */
    private static void drainAndHalt(ExecutorRuntime executor) {
        Optional<StackTraceElement> caller = callerOfExit();
        if (caller.isPresent()) {
            System.err.println("dispatchery: code in this executor called System.exit, at " + caller.get());
            DaemonThreads.create("dispatchery-halt", null, ExecutorMain::haltSoon)
                    .start();
            StandardStreams.flush();
            return;
        }
        executor.drain();
        Runtime.getRuntime().halt(executor.ended().join().orderly() ? 0 : 1);
    }

    private static Optional<StackTraceElement> callerOfExit() {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(stack ->
                        Arrays.stream(stack).dropWhile(frame -> !isExit(frame)).dropWhile(ExecutorMain::isExit))
                .findFirst();
    }

    private static boolean isExit(StackTraceElement frame) {
        return frame.getMethodName().equals("exit")
                && List.of("java.lang.Runtime", "java.lang.System").contains(frame.getClassName());
    }

    /** Only the exit itself knows its status, so it may finish, unless a shutdown hook holds it up. */
    private static void haltSoon() {
        Uninterruptibles.sleepUninterruptibly(EXIT_PATIENCE);
        Runtime.getRuntime().halt(1);
    }

    /** With one of its own threads dead an executor could hang, whereas a dead executor is replaced. */
    private static final class DeadThreads implements Thread.UncaughtExceptionHandler, Consumer<ThreadOwner> {
        /** An executor backend's thread has left its attempt by the time that it dies, so only its name tells. */
        private static final String TASK_THREAD = "dispatchery-task-";

        private final Thread main = Thread.currentThread();
        private volatile @Nullable ThreadOwner executor;

        @Override
        public void accept(ThreadOwner started) {
            executor = started;
        }

        @Override
        public void uncaughtException(Thread thread, Throwable failure) {
            // Finding out takes memory, and there may be none.
            boolean own = true;
            try {
                ThreadOwner started = executor;
                own = thread == main
                        || thread.getName().startsWith(TASK_THREAD)
                        || (started != null && started.ownsThisThread());
                System.err.println("dispatchery: thread " + thread.getName() + " died");
                failure.printStackTrace(System.err);
            } finally {
                if (own) {
                    Runtime.getRuntime().halt(1);
                }
            }
        }
    }

    private static void deleteHome(Path home) {
        try {
            Scratch.delete(home);
        } catch (IOException e) {
            System.err.println("dispatchery: cannot delete " + home + ": " + e);
        }
    }
}
