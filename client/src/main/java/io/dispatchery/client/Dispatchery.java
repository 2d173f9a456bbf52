package io.dispatchery.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.function.SerializableBiFunction;
import io.dispatchery.client.function.SerializableCallable;
import io.dispatchery.client.function.SerializableConsumer;
import io.dispatchery.client.function.SerializableFunction;
import io.dispatchery.client.function.SerializableSupplier;
import io.dispatchery.client.launcher.ApplicationHandle;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Node;
import io.dispatchery.client.plan.Operators;
import io.dispatchery.core.driver.DriverRuntime;
import io.dispatchery.core.jar.ClassLoaders;
import io.dispatchery.core.jar.JarLoader;
import io.dispatchery.core.output.OutputSettings;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A driver and its executors. Thread-safe, and many may share a JVM.
 *
 * <pre>{@code
 * try (Dispatchery cluster = Dispatchery.builder().backend("process").executors(2).start()) {
 *     long sum = cluster.range(1_000_000, 8).map(n -> n * n).reduce(Long::sum);
 * }
 * }</pre>
 *
 * <p>A function may capture it. In a task it can {@link #compute} subtasks, on the task's own thread, and refuses the rest.
 */
public final class Dispatchery implements AutoCloseable, Serializable {
    private static final long serialVersionUID = 1;

    /** A system property with this prefix overrides the setting that the rest of its name spells. */
    public static final String OVERRIDE_PREFIX = "dispatchery.set.";

    private final String applicationId;

    // A copy that has travelled to a task has neither of these.
    private final transient @Nullable DriverRuntime driver;
    private final transient @Nullable Session ownSession;

    private Dispatchery(DriverRuntime driver) {
        this.driver = driver;
        this.applicationId = driver.applicationId();
        this.ownSession = new Session(driver);
        driver.afterClose(ownSession::close);
        String socket = System.getenv(ApplicationHandle.SOCKET_VARIABLE);
        if (socket != null) {
            LauncherLink.open(socket, driver);
        }
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Runs the task on an executor. It is captured now, or refused if it cannot travel. */
    public <T> Job<T> submit(SerializableCallable<T> task) {
        return submit(task, JobOptions.defaults());
    }

    public <T> Job<T> submit(SerializableCallable<T> task, JobOptions options) {
        return session("submit").call(requireNonNull(task), options);
    }

    /** Starts the function now, and leaves its value in the cluster. It is captured now, or refused if it cannot travel. */
    public <T> Ref<T> compute(SerializableCallable<? extends T> function) {
        return compute(function, JobOptions.defaults());
    }

    public <T> Ref<T> compute(SerializableCallable<? extends T> function, JobOptions options) {
        return start(new RefFunction(function, 0), List.of(), options);
    }

    /** Starts the function as soon as its argument exists. It may change the argument, and nobody else sees that. */
    public <A, T> Ref<T> compute(Ref<A> argument, SerializableFunction<? super A, ? extends T> function) {
        return compute(argument, function, JobOptions.defaults());
    }

    public <A, T> Ref<T> compute(
            Ref<A> argument, SerializableFunction<? super A, ? extends T> function, JobOptions options) {
        return start(new RefFunction(function, 1), arguments(argument), options);
    }

    /** Starts the function as soon as both arguments exist, near the larger. */
    public <A, B, T> Ref<T> compute(
            Ref<A> first, Ref<B> second, SerializableBiFunction<? super A, ? super B, ? extends T> function) {
        return compute(first, second, function, JobOptions.defaults());
    }

    public <A, B, T> Ref<T> compute(
            Ref<A> first,
            Ref<B> second,
            SerializableBiFunction<? super A, ? super B, ? extends T> function,
            JobOptions options) {
        return start(new RefFunction(function, 2), arguments(first, second), options);
    }

    /** Starts the function as soon as all arguments exist, near the largest. It gets their values in the same order. */
    public <A, T> Ref<T> compute(
            Collection<? extends Ref<? extends A>> arguments,
            SerializableFunction<? super List<A>, ? extends T> function) {
        return compute(arguments, function, JobOptions.defaults());
    }

    public <A, T> Ref<T> compute(
            Collection<? extends Ref<? extends A>> arguments,
            SerializableFunction<? super List<A>, ? extends T> function,
            JobOptions options) {
        return start(new RefFunction(function, RefFunction.LIST), arguments(arguments.toArray(new Ref<?>[0])), options);
    }

    private static List<Ref<?>> arguments(Ref<?>... refs) {
        for (Ref<?> ref : refs) {
            requireNonNull(ref, "an argument's ref is null; for a null value, use compute(() -> null)");
        }
        return List.of(refs);
    }

    private <T> Ref<T> start(RefFunction function, List<? extends Ref<?>> arguments, JobOptions options) {
        TaskRefs inTask = refsOfTask();
        return inTask != null
                ? inTask.compute(function, arguments, options)
                : session("compute").refs().compute(function, arguments, options);
    }

    /** Returns the refs of the task that calls, or null on the driver. */
    private @Nullable TaskRefs refsOfTask() {
        TaskContext task = Session.ownTask(applicationId);
        if (task == null && ownSession == null) {
            throw new PermanentFailureException(
                    "a copy of a cluster works only in that cluster's tasks, on a task's own thread; call compute there, and hand the ref to other threads");
        }
        if (task != null) {
            serveTasks();
        }
        return task == null ? null : TaskRefs.of(task);
    }

    /** The session, for a method that only the driver may call. */
    private Session session(String method) {
        if (ownSession == null || Session.ownTask(applicationId) != null) {
            throw Session.refusalInTask("call " + method + " on the cluster");
        }
        return ownSession;
    }

    private void serveTasks() {
        if (ownSession != null) {
            var unused = ownSession.subtasks();
        }
    }

    private Object writeReplace() {
        serveTasks();
        return this;
    }

    /** Starts to make an object on an executor, where it stays. It holds no core, so it never keeps a task waiting. */
    public <S> Actor<S> actor(SerializableCallable<? extends S> constructor) {
        return actor(constructor, JobOptions.defaults());
    }

    /**
     * The actor holds the cores and resources that the options name until it ends. Their time limits apply to the constructor
     * and to each call, and their tries only to the constructor.
     */
    public <S> Actor<S> actor(SerializableCallable<? extends S> constructor, JobOptions options) {
        return actor(constructor, options, 0);
    }

    /** If its executor leaves, the actor makes a new object elsewhere, this many times. Calls that have not started run on that. */
    public <S> Actor<S> actor(SerializableCallable<? extends S> constructor, JobOptions options, int restarts) {
        return session("actor").actors().create(new RefFunction(constructor, 0), options, restarts);
    }

    /** A new executor service that runs its tasks on this cluster. */
    public ClusterExecutorService executorService() {
        return new ClusterExecutorService(session("executorService"));
    }

    /** The numbers from zero to below {@code count}. */
    public Dataset<Long> range(long count, int partitions) {
        Session session = session("range");
        if (count < 0) {
            throw new IllegalArgumentException("a range cannot have " + count + " numbers");
        }
        Node.checkPartitions(partitions, count == 0 ? 0 : 1);
        Fragment<Long> numbers =
                Fragment.source("range", new Operators.Range(count, partitions), partitions, List.of());
        long bytes = Math.min(count, Long.MAX_VALUE / Long.BYTES) * Long.BYTES;
        return new Dataset<>(session, Node.of(numbers).withBytes(bytes), JobOptions.defaults());
    }

    /** The elements as they are now, in a partition for each slot of the cluster. */
    public <T> Dataset<T> parallelize(Collection<? extends T> elements) {
        return parallelize(
                elements,
                Math.max(
                        1,
                        Math.min(
                                elements.size(), session("parallelize").driver().parallelism())));
    }

    /** The elements as they are now. */
    public <T> Dataset<T> parallelize(Collection<? extends T> elements, int partitions) {
        Session session = session("parallelize");
        Node.checkPartitions(partitions, elements.isEmpty() ? 0 : 1);
        Node.Stored<T> records = LoaderSearch.from(session.driver().jobClassLoader(), loader -> {
            try (BroadcastCapture capture = session.captureBroadcasts()) {
                Fragment<T> encoded =
                        Elements.capture(elements, partitions, session.driver().serializer(loader));
                return new Node.Stored<>(encoded, loader, Set.copyOf(capture.leases()));
            }
        });
        return new Dataset<>(session, Node.of(records), JobOptions.defaults());
    }

    /** The records of a source, which is listed now. The partitions follow the cluster and the size of the data. */
    public <T> Dataset<T> read(Source<T> source) {
        Session session = session("read");
        return new Dataset<>(session, SourcePlan.list(source, session, SourcePlan.AUTOMATIC), JobOptions.defaults());
    }

    /** The records of a source, in at most this many partitions. */
    public <T> Dataset<T> read(Source<T> source, int partitions) {
        Session session = session("read");
        Node<T> node = SourcePlan.list(source, session, Node.checkPartitions(partitions, 1));
        return new Dataset<>(session, node, JobOptions.defaults());
    }

    /** The lines of a file, a directory or a glob, in UTF-8 unless a file has another byte-order mark. */
    public Dataset<String> textFile(Path path) {
        return textFile(path, UTF_8);
    }

    /** The lines of a file, a directory or a glob, in this charset unless a file has a byte-order mark. */
    public Dataset<String> textFile(Path path, Charset charset) {
        return textFile(List.of(path), charset);
    }

    /** The lines of each path in turn. The files are listed now, and must exist on every executor. */
    public Dataset<String> textFile(List<Path> paths, Charset charset) {
        return read(TextFiles.source(paths, charset));
    }

    /** The lines of each path in turn, in at most this many partitions. */
    public Dataset<String> textFile(List<Path> paths, Charset charset, int partitions) {
        return read(TextFiles.source(paths, charset), partitions);
    }

    /**
     * The records that a stage of any kind {@linkplain TaskContext#writeRecords() writes}, partition by partition. The stage
     * and its inputs run as part of each job of the dataset, with their own needs. The dataset has the options of
     * those that {@linkplain Dataset#toStage feed} the stage.
     */
    public <T> Dataset<T> dataset(Stage stage, Class<? super T> type) {
        Session session = session("dataset");
        return session.stages().read(stage, requireNonNull(type), session);
    }

    /** Offers tasks the value as it is now, until the handle is closed, or unreachable and not needed. */
    public <T> Broadcast<T> broadcast(T value) {
        return session("broadcast").broadcast(value);
    }

    /** A resource that each executor makes on first use. If it is {@link AutoCloseable}, it is closed with the handle. */
    public <T> ExecutorLocal<T> executorLocal(SerializableCallable<? extends T> factory) {
        return executorLocal(factory, ExecutorLocal::closeIfCloseable);
    }

    /** A resource that each executor makes on first use, and gives to the closer when the handle or the executor ends. */
    public <T> ExecutorLocal<T> executorLocal(
            SerializableCallable<? extends T> factory, SerializableConsumer<? super T> closer) {
        return new ExecutorLocal<>(factory, closer, session("executorLocal"));
    }

    public LongAccumulator longAccumulator(String name) {
        return session("longAccumulator").accumulators().createLong(requireNonNull(name));
    }

    /**
     * An accumulator of any type. Both functions may change their first argument and return it.
     *
     * @param zero makes an empty total
     * @param add adds a value to a total
     * @param merge joins two totals, on the driver; the order in which stages are merged is not fixed
     */
    public <T, A> Accumulator<T, A> accumulator(
            String name,
            SerializableSupplier<A> zero,
            SerializableBiFunction<A, T, A> add,
            SerializableBiFunction<A, A, A> merge) {
        return session("accumulator")
                .accumulators()
                .create(requireNonNull(name), zero, requireNonNull(add), requireNonNull(merge));
    }

    /** Waits for that many executors, or throws {@link DispatcheryException} with why they are not there. */
    public void awaitExecutors(int count, Duration timeout) {
        session("awaitExecutors").driver().awaitExecutors(count, timeout);
    }

    /**
     * Keeps this many executors from now on, and returns at once. Surplus ones hand their blocks to the others before they
     * go. {@link Driver#resize} takes a range.
     *
     * @param executors 1 or more; executors that were started for special needs count toward it
     */
    public void resize(int executors) {
        session("resize").driver().resize(executors, executors);
    }

    /** Runs stage graphs of any task kind, and describes the cluster. Accumulators count its jobs as they do any. */
    public Driver driver() {
        return session("driver").driverForHost();
    }

    /** Fails the jobs that still run and stops the executors, in bounded time. Safe from any thread, and to repeat. */
    @Override
    public void close() {
        if (driver == null) {
            throw Session.refusalInTask("close the cluster");
        }
        driver.close();
    }

    /** The choices for a new cluster. Not thread-safe. */
    public static final class Builder {
        private final Map<String, String> settings = new LinkedHashMap<>();
        private final List<Plugin> plugins = new ArrayList<>();
        private final List<Path> jars = new ArrayList<>();
        private @Nullable ClassLoader loader;
        private @Nullable Consumer<? super OutputLine> output;

        private Builder() {}

        /** Where executors come from. By default {@code local}, which is this JVM. */
        public Builder backend(String name) {
            return set(StandardSettings.BACKEND.key(), name);
        }

        public Builder executors(int count) {
            return set(StandardSettings.EXECUTORS.key(), Integer.toString(count));
        }

        /** The slots of each executor. */
        public Builder cores(int count) {
            return set(StandardSettings.CORES.key(), Integer.toString(count));
        }

        /** Chooses any setting. {@link #start} refuses an unknown key or a bad value. */
        public Builder set(String key, String value) {
            settings.put(requireNonNull(key), requireNonNull(value));
            return this;
        }

        /** Hands over a plugin, and chooses it. */
        public Builder plugin(Plugin instance) {
            plugins.add(requireNonNull(instance));
            return this;
        }

        /**
         * Where plugins come from, and the classes of jobs whose callers have no loader of their own. By default it is this
         * thread's context class loader, or Dispatchery's own if that one cannot see Dispatchery.
         */
        public Builder classLoader(ClassLoader newLoader) {
            loader = requireNonNull(newLoader);
            return this;
        }

        /**
         * Takes the lines that tasks print, in place of standard error. It is called by one thread at a time and may block,
         * at the cost of lines, which are counted. This sets {@code output} to {@code on} unless that is chosen, so on the
         * {@code local} backend {@link System#out} and {@link System#err} are wrapped until the cluster closes.
         */
        public Builder output(Consumer<? super OutputLine> target) {
            output = requireNonNull(target);
            settings.putIfAbsent(OutputSettings.MODE.key(), "on");
            return this;
        }

        /** Adds jars, or directories of classes, to those that the class loader has. */
        public Builder jars(Path... paths) {
            jars.addAll(List.of(paths));
            return this;
        }

        /** Starts the driver and asks for its executors. Jobs may be submitted before they have come. */
        public Dispatchery start() {
            Map<String, String> chosen = new LinkedHashMap<>(settings);
            for (String property : System.getProperties().stringPropertyNames()) {
                if (property.startsWith(OVERRIDE_PREFIX)) {
                    chosen.put(property.substring(OVERRIDE_PREFIX.length()), System.getProperty(property, ""));
                }
            }
            ClassLoader parent = loader != null ? loader : defaultLoader();
            if (jars.isEmpty()) {
                return new Dispatchery(DriverRuntime.start(chosen, List.copyOf(plugins), parent, output));
            }
            // The jars must be added to a loader that sees the caller, or its jobs would not get them.
            ClassLoader caller = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                    .getCallerClass()
                    .getClassLoader();
            boolean below = loader == null && caller != null && ClassLoaders.isAncestorOrSelf(parent, caller);
            JarLoader withJars = new JarLoader(jars, below ? caller : parent);
            try {
                DriverRuntime driver = DriverRuntime.start(chosen, List.copyOf(plugins), withJars, output);
                driver.afterClose(withJars::close);
                return new Dispatchery(driver);
            } catch (RuntimeException | Error e) {
                withJars.close();
                throw e;
            }
        }

        private static ClassLoader defaultLoader() {
            ClassLoader context = Thread.currentThread().getContextClassLoader();
            return context != null && ClassLoaders.sees(context, Dispatchery.class)
                    ? context
                    : Dispatchery.class.getClassLoader();
        }
    }
}
