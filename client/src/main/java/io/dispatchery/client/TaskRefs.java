package io.dispatchery.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.plugin.DaemonThreads;
import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.task.CurrentTask;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.graph.Outcome;
import io.dispatchery.client.graph.RefId;
import io.dispatchery.client.graph.SubtaskEndpoint;
import io.dispatchery.client.graph.SubtaskMessage;
import io.dispatchery.client.graph.SubtaskMessage.Close;
import io.dispatchery.client.graph.SubtaskMessage.Done;
import io.dispatchery.client.graph.SubtaskMessage.Explain;
import io.dispatchery.client.graph.SubtaskMessage.Explanation;
import io.dispatchery.client.graph.SubtaskMessage.Failed;
import io.dispatchery.client.graph.SubtaskMessage.Flush;
import io.dispatchery.client.graph.SubtaskMessage.Start;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes the refs of one attempt, by asking the driver's {@link SubtaskEndpoint} for their nodes. Thread-safe. */
final class TaskRefs {
    private static final Map<TaskContext, TaskRefs> BY_ATTEMPT = new ConcurrentHashMap<>();

    /** It is shared, since an attempt that uses a ref while it cleans up gets a second object of this class. */
    private static final AtomicLong NEXT_NUMBER = new AtomicLong();

    /** An answer comes when the node ends, and the end of the connection fails the ask. */
    private static final Duration NO_LIMIT = Duration.ofNanos(Long.MAX_VALUE);

    private final TaskContext task;
    private final RpcEndpointRef<SubtaskMessage> driver;

    private final ChildLimits limits = new ChildLimits();
    private final SubtaskFailures failures = new SubtaskFailures();
    private final Map<RefId, TaskRef> captured = new ConcurrentHashMap<>();
    private final Object encoding = new Object();
    private final AtomicBoolean unflushed = new AtomicBoolean();
    private final AtomicBoolean flushesAtEnd = new AtomicBoolean();
    private volatile boolean ended;

    /** The attempt's own refs in the body that is being encoded, if one is. A serializer may add them on another thread. */
    private volatile @Nullable Set<TaskRef> noted;

    /** Guarded by this object. */
    private @Nullable ExecutorService callbacks;

    private TaskRefs(TaskContext task) {
        this.task = task;
        this.driver = task.driver().endpoint(SubtaskMessage.ENDPOINT, SubtaskMessage.CODEC);
    }

    static TaskRefs of(TaskContext task) {
        TaskRefs known = BY_ATTEMPT.get(task);
        if (known != null) {
            return known;
        }
        TaskRefs made = new TaskRefs(task);
        known = BY_ATTEMPT.putIfAbsent(task, made);
        if (known != null) {
            return known;
        }
        task.onCompletion(made::end);
        return made;
    }

    /** What a function that has thrown this on an attempt's thread should throw. */
    static Exception toThrow(Exception thrown) {
        return TaskContext.current()
                .map(BY_ATTEMPT::get)
                .map(refs -> refs.failures.toThrow(thrown))
                .orElse(thrown);
    }

    TaskContext task() {
        return task;
    }

    SubtaskFailures failures() {
        return failures;
    }

    boolean hasEnded() {
        return ended;
    }

    <T> Ref<T> compute(RefFunction function, List<? extends Ref<?>> arguments, JobOptions options) {
        Object code = requireNonNull(function.function());
        String name = requireNonNullElse(options.name(), FunctionNames.of(code));
        return start(
                Subtasks.COMPUTE,
                name,
                () -> Subtasks.encode(function, code.getClass().hashCode(), options, false, task.serializer()),
                arguments);
    }

    /**
     * Asks for work of a kind that the endpoint offers. It first waits, without the slot, while too much is unfinished.
     *
     * @param encoder gives the body, whose functions may capture refs
     */
    <T> Ref<T> start(String kind, String name, Supplier<byte[]> encoder, List<? extends Ref<?>> arguments) {
        List<RefId> ids =
                arguments.stream().map(argument -> argument.idIn(this)).toList();
        awaitRoom();
        Set<TaskRef> refs = ConcurrentHashMap.newKeySet();
        try {
            byte[] body = encode(encoder, refs);
            RefId id = newId();
            List<Long> numbers = refs.stream().map(ref -> ref.id().number()).toList();
            return new Ref<>(send(new TaskRef(this, id, id, name), kind, body, ids, numbers));
        } finally {
            Reference.reachabilityFence(refs);
            Reference.reachabilityFence(arguments);
        }
    }

    private void awaitRoom() {
        limits.takeUnreachable(this::close);
        try {
            var unused = Waits.await(task, limits.room(), Long.MAX_VALUE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new DispatcheryException("interrupted while waiting for earlier subtasks", e);
        }
    }

    private byte[] encode(Supplier<byte[]> encoder, Set<TaskRef> refs) {
        synchronized (encoding) {
            noted = refs;
            try {
                return encoder.get();
            } finally {
                noted = null;
            }
        }
    }

    /** A ref that this attempt has made is being encoded. */
    void noteCapture(TaskRef ref) {
        Set<TaskRef> refs = noted;
        if (refs == null) {
            throw new PermanentFailureException(
                    ref
                            + " ends with the task that made it, so it cannot be part of a value or a record; call get(), and use its value");
        }
        refs.add(ref);
    }

    /** Asks at once for a node whose body has captured nothing. */
    TaskRef request(String kind, String name, byte[] body, List<RefId> arguments) {
        RefId id = newId();
        return send(new TaskRef(this, id, id, name), kind, body, arguments, List.of());
    }

    /** This attempt's link to a ref that was made elsewhere. */
    TaskRef captured(RefId id, String name) {
        TaskRef known = captured.get(id);
        if (known != null) {
            return known;
        }
        TaskRef ref = captured.computeIfAbsent(
                id,
                absent -> send(
                        new TaskRef(this, newId(), id, name), Subtasks.AWAIT, new byte[0], List.of(id), List.of()));
        try {
            // A function starts once what it has captured is done, and the ref should say so from the first.
            var unused = Waits.await(null, ref.ended(), Waits.BRIEF_NANOS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return ref;
    }

    private RefId newId() {
        return new RefId(task.attemptId(), NEXT_NUMBER.getAndIncrement());
    }

    /** The ask keeps the ref reachable, so a node runs to its end even if its ref is dropped. */
    @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the ref.
    private TaskRef send(TaskRef ref, String kind, byte[] body, List<RefId> arguments, List<Long> numbers) {
        int bytes = body.length;
        limits.started(ref, bytes);
        driver.ask(
                        new Start(
                                task.executorId(), task.jobId(), ref.id(), kind, ref.name(), body, arguments, numbers),
                        NO_LIMIT)
                .whenComplete((reply, problem) -> {
                    limits.finished(ref.id(), bytes, reply instanceof Done done ? done.keptBytes() : 0);
                    if (problem == null) {
                        ref.ended().complete(outcomeOf(reply));
                    } else {
                        ref.ended().completeExceptionally(problem);
                    }
                });
        unflushed.set(true);
        return ref;
    }

    /** Completes once the scheduler knows of what this attempt has asked for. */
    Future<?> flush() {
        return unflushed.getAndSet(false) ? driver.ask(new Flush(), NO_LIMIT) : CompletableFuture.allOf();
    }

    /** The attempt ends only once the driver has all its requests, since those that come later are refused. */
    void flushAtEnd() {
        if (!flushesAtEnd.getAndSet(true)) {
            task.onCompletion(() -> driver.ask(new Flush(), NO_LIMIT).join());
        }
    }

    private Outcome outcomeOf(SubtaskMessage reply) {
        if (reply instanceof Done done) {
            return done.result().length == 0 ? new Outcome.Remote() : new Outcome.Held(done::result);
        }
        return new Outcome.Failed(() -> decode((Failed) reply));
    }

    private JobFailedException decode(Failed failed) {
        JobFailedException standIn = new JobFailedException(failed.reason(), null);
        try {
            if (failed.exception().length > 0
                    && task.serializer().deserialize(failed.exception()) instanceof JobFailedException sent) {
                return sent;
            }
        } catch (RuntimeException | LinkageError e) {
            standIn.addSuppressed(e);
        }
        return standIn;
    }

    String explain(RefId id) {
        return ((Explanation) driver.ask(new Explain(id), NO_LIMIT).join()).text();
    }

    void close(RefId id) {
        if (limits.closed(id)) {
            driver.send(new Close(id));
        }
    }

    /** Threads that may block, on which code counts as part of the attempt. */
    synchronized Executor callbacks() {
        if (callbacks == null) {
            ClassLoader loader = Thread.currentThread().getContextClassLoader();
            callbacks = Executors.newCachedThreadPool(
                    work -> DaemonThreads.create("dispatchery-task-callback", loader, () -> {
                        var unused = CurrentTask.swap(task);
                        work.run();
                    }));
        }
        return callbacks;
    }

    /** The driver hears of the attempt's end from the scheduler, and closes its nodes then. */
    private synchronized void end() {
        ended = true;
        BY_ATTEMPT.remove(task);
        if (callbacks != null) {
            callbacks.shutdownNow();
        }
    }
}
