package io.dispatchery.client.graph;

import io.dispatchery.api.job.Driver;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.SchedulerLoop;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.graph.RefNode.State;
import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The lives of one cluster's nodes: each starts when its arguments are done, and is freed when nothing needs it. The public
 * methods are thread-safe, and all state belongs to the scheduler's loop.
 */
public final class RefGraph {
    private final SchedulerLoop loop;
    private final GraphJobs jobs;
    private final RetainedValues values;
    private final HandleCleaner cleaner;
    private final CapturedRefs captured;
    private final Backpressure backpressure =
            new Backpressure(Runtime.getRuntime().maxMemory());

    /** How many arguments each waiting node lacks. */
    private final Map<RefNode, Integer> missing = new HashMap<>();

    /** The nodes whose values the cluster keeps until their handles are unreachable. */
    private final Map<RefNode, HandleCleaner.Watch> watched = new HashMap<>();

    public RefGraph(Driver driver, UpdateCounter counter, HandleCleaner cleaner) {
        this.loop = driver.loop();
        this.jobs = new GraphJobs(driver, counter);
        this.values = new RetainedValues(driver, jobs, cleaner);
        this.cleaner = cleaner;
        this.captured = new CapturedRefs(driver, this, cleaner);
    }

    /** Waits while too many nodes are unfinished, and throws if the driver is closed. */
    public void admit() throws InterruptedException {
        loop.admit();
        backpressure.await();
    }

    /** Work that runs a job of one value stage with these arguments. The job has been through the interceptors. */
    public Work computation(JobSpec spec, Serializer serializer, List<RefNode> arguments) {
        return new Computation(this, jobs, values, spec, serializer, arguments);
    }

    /** Work that is done once these nodes are. */
    public Work await(List<RefNode> nodes) {
        return new Await(this, nodes);
    }

    public CapturedRefs captured() {
        return captured;
    }

    /** Keeps a node whose handle is open, until it is {@linkplain #release(List) released}. */
    void hold(RefNode node, Object handle) {
        loop.execute(() -> {
            try {
                node.addReader();
            } finally {
                Reference.reachabilityFence(handle);
            }
        });
    }

    /** Work whose value comes from outside the graph. It belongs to this loader. */
    public Promise promise(RefNode node, ClassLoader loader, Runnable cancel, Supplier<String> explain) {
        return new Promise(this, values, node, loader, cancel, explain);
    }

    /**
     * Adds a new node. It runs even if its handle becomes unreachable.
     *
     * @param argumentHandles what keeps the work's arguments from being freed until then
     */
    public void add(RefNode node, Object handle, Work work, Object argumentHandles) {
        List<RefNode> arguments = work.arguments();
        if (arguments.isEmpty()) {
            backpressure.add(work.bytes());
            loop.execute(new Addition(this, node, handle, work, argumentHandles));
            return;
        }
        // The node is in line before its arguments are looked at, so the turn that ends an unfinished one finds it.
        addLater(node, handle, work, argumentHandles);
        if (!isAnyUnfinished(arguments)) {
            loop.execute(() -> {});
        }
    }

    private static boolean isAnyUnfinished(List<RefNode> nodes) {
        for (int i = nodes.size() - 1; i >= 0; i--) {
            if (!nodes.get(i).ended().isDone()) {
                return true;
            }
        }
        return false;
    }

    /** As {@link #add}, but the node waits for the loop's next turn. */
    void addLater(RefNode node, Object handle, Work work, Object argumentHandles) {
        backpressure.add(work.bytes());
        loop.executeLater(new Addition(this, node, handle, work, argumentHandles));
    }

    /** No lambda, since one that captures is slow to make until the optimizing compiler has come to it. */
    private record Addition(RefGraph graph, RefNode node, Object handle, Work work, Object argumentHandles)
            implements Runnable {
        @Override
        public void run() {
            try {
                node.begin(handle, work);
                work.added();
                graph.link(node);
            } finally {
                Reference.reachabilityFence(this);
            }
        }
    }

    private void link(RefNode node) {
        int unfinished = 0;
        Outcome.Failed failure = null;
        for (RefNode argument : node.work().arguments()) {
            argument.addReader(node);
            if (argument.isUnfinished()) {
                unfinished++;
            } else if (argument.state() != State.DONE && failure == null) {
                failure = argument.state() == State.FAILED
                        ? argument.firstFailure()
                        : Outcome.Failed.of("the ref \"" + argument.name() + "\" was closed");
            }
        }
        if (failure != null) {
            fail(node, failure.inheritedBy(node.name()), failure);
        } else if (unfinished == 0) {
            start(node);
        } else {
            missing.put(node, unfinished);
        }
    }

    /** The job holds what it reads, so the node is no reader from here on. */
    private void start(RefNode node) {
        List<RefNode> arguments = node.work().arguments();
        node.start();
        node.work().start(node);
        release(arguments);
    }

    void succeed(RefNode node, Value value) {
        if (node.state() != State.RUNNING) {
            values.free(value);
            return;
        }
        backpressure.remove(node.work().bytes());
        node.succeed(value);
        for (RefNode dependent : node.takeDependents()) {
            if (dependent.state() == State.WAITING && missing.merge(dependent, -1, Integer::sum) == 0) {
                missing.remove(dependent);
                start(dependent);
            }
        }
        Object handle = node.handle();
        if (handle != null && value instanceof Value.Retained) {
            watched.put(node, cleaner.watch(handle, () -> close(node)));
        } else {
            release(node);
        }
    }

    void fail(RefNode node, Outcome.Failed failure) {
        fail(node, failure, failure);
    }

    private void fail(RefNode failed, Outcome.Failed own, Outcome.Failed first) {
        Deque<RefNode> todo = new ArrayDeque<>();
        for (RefNode node = failed; node != null; node = todo.poll()) {
            if (node.isUnfinished()) {
                List<RefNode> arguments = stop(node);
                node.fail(node == failed ? own : first.inheritedBy(node.name()), first);
                todo.addAll(node.takeDependents());
                release(arguments);
            }
        }
    }

    /** Ends the work of an unfinished node, and returns the arguments that it is still a reader of. */
    private List<RefNode> stop(RefNode node) {
        Work work = node.work();
        work.cancel();
        backpressure.remove(work.bytes());
        missing.remove(node);
        return node.state() == State.WAITING ? work.arguments() : List.of();
    }

    /** The node's handle needs it no longer. It is cancelled or freed, unless a waiting node needs it. */
    public void close(RefNode node) {
        loop.execute(() -> {
            node.dropHandle();
            values.cancelRead(node);
            release(node);
        });
    }

    void release(List<RefNode> arguments) {
        for (int i = 0; i < arguments.size(); i++) {
            arguments.get(i).removeReader();
            release(arguments.get(i));
        }
    }

    /** Frees the node unless it is needed, and then whatever only it needed. */
    private void release(RefNode first) {
        if (first.isNeeded()) {
            return;
        }
        Deque<RefNode> todo = new ArrayDeque<>(0);
        for (RefNode node = first; node != null; node = todo.poll()) {
            if (node.isNeeded()) {
                continue;
            }
            if (node.isUnfinished()) {
                for (RefNode argument : stop(node)) {
                    argument.removeReader();
                    todo.add(argument);
                }
            } else if (node.state() == State.DONE) {
                values.free(node.value());
                unwatch(node);
            }
            node.free();
        }
    }

    private void unwatch(RefNode node) {
        HandleCleaner.Watch watch = watched.isEmpty() ? null : watched.remove(node);
        if (watch != null) {
            watch.cancel();
        }
    }

    /** Brings the value of a node whose outcome is {@link Outcome.Remote}. From then on it can no longer change. */
    public CompletableFuture<Outcome> read(RefNode node) {
        CompletableFuture<Outcome> read = new CompletableFuture<>();
        loop.execute(() -> {
            if (node.state() != State.DONE) {
                read.complete(Outcome.Failed.of("the ref \"" + node.name() + "\" was closed"));
            } else {
                values.read(node, read, constant -> settle(node, constant));
            }
        });
        return read;
    }

    private void settle(RefNode node, Value.@Nullable Constant constant) {
        if (constant != null && node.state() == State.DONE) {
            values.free(node.value());
            unwatch(node);
            node.succeed(constant);
        }
    }

    /** Says what the node is doing, or which argument it waits for. */
    public String explain(RefNode node) {
        return CompletableFuture.supplyAsync(() -> Explanations.of(node), loop)
                .join()
                .get();
    }

    /** Where to run users' callbacks. */
    public Executor callbacks() {
        return loop.callbacks();
    }

    GraphJobs jobs() {
        return jobs;
    }

    void execute(Runnable step) {
        loop.execute(step);
    }
}
