package io.dispatchery.client.graph;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.job.JobFailedException;
import io.dispatchery.api.job.JobHandle;
import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Lease;
import io.dispatchery.api.job.Stage;
import io.dispatchery.task.result.ActorTask;
import io.dispatchery.task.result.CallReport;
import io.dispatchery.task.result.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The life of one actor. It runs one job at a time: a constructor, a batch of calls, or the close of an object. The public
 * methods are thread-safe, and all state belongs to the scheduler's loop.
 */
public final class Supervisor {
    /** The property of an actor's jobs that holds its id. */
    static final String PROPERTY = "dispatchery.actor";

    private enum State {
        /** It has no object, and is about to make one. */
        VACANT,
        CONSTRUCTING,
        IDLE,
        CALLING,
        /** Its object is being closed, for good or before a restart. */
        RETIRING,
        ENDED
    }

    private final long id;
    private final RefGraph graph;
    private final Supervisors supervisors;
    private final JobSpec constructor;

    /** The options of the jobs that use the object, none of which is tried again. */
    private final JobSpec once;

    /** It keeps the constructor's broadcasts for as long as an object may use them. */
    private final Lease broadcasts;

    private final CallQueue queue = new CallQueue();
    private final CompletableFuture<Optional<Outcome.Failed>> ended = new CompletableFuture<>();
    private final Runnable advance = this::advance;
    private State state = State.VACANT;
    private int restarts;
    private boolean closing;
    private boolean advanceIsDue;
    private @Nullable Incarnation incarnation;
    private volatile @Nullable JobHandle job;
    private @Nullable SentCalls sent;

    /** What every call fails with once the actor has ended. */
    private Outcome.@Nullable Failed refusal;

    /** One object, from the start of its constructor on. */
    private final class Incarnation implements Consumer<String> {
        final Stage stage = constructor.last().asResident(this);
        final Lease lease = retain(stage);
        ActorTask.@Nullable Address address;

        /** Why its executor is leaving, if it is. */
        @Nullable
        String eviction;

        @Override
        public void accept(String reason) {
            eviction = reason;
            advance();
        }
    }

    Supervisor(long id, RefGraph graph, Supervisors supervisors, JobSpec job, int restarts) {
        this.id = id;
        this.graph = graph;
        this.supervisors = supervisors;
        this.constructor = job.withProperty(PROPERTY, Long.toString(id));
        this.once = constructor.withRetries(constructor.retries().withTries(1));
        this.broadcasts = retain(constructor.last());
        this.restarts = restarts;
    }

    public long id() {
        return id;
    }

    /**
     * Work that calls the actor with an encoded function, after the caller's earlier calls.
     *
     * @param needed the broadcasts and refs that the function has captured
     */
    public Work call(Object caller, RefNode node, byte[] function, Set<BroadcastLease> needed, List<RefNode> passed) {
        ActorCall call = new ActorCall(this, caller, node, function, passed);
        if (!needed.isEmpty()) {
            Stage naming = constructor.last().withBroadcastLeases(needed);
            call.keep(retain(naming));
            call.waitFor(graph.captured().awaitedBy(naming));
        }
        return call;
    }

    /** As {@link RefGraph#add}. While a job runs, the call waits for its end anyway, and so needs no turn of its own. */
    public void add(Work call, RefNode node, Object handle, Object argumentHandles) {
        graph.addLater(node, handle, call, argumentHandles);
        if (job == null) {
            graph.execute(advance);
        }
    }

    /** Refuses later calls, and ends the actor after the earlier ones. */
    public void close() {
        graph.execute(() -> {
            closing = true;
            advance();
        });
    }

    /** Completes once the actor has ended, with the failure of its object's close, if any. */
    public CompletableFuture<Optional<Outcome.Failed>> ended() {
        return ended;
    }

    /** Ends the actor at once. Its attempt is killed, and its executor closes the object. */
    public void kill(String reason) {
        graph.execute(() -> {
            if (state != State.ENDED) {
                end(Outcome.Failed.of(this + " was ended: " + reason), null);
            }
        });
    }

    Lease retain(Stage stage) {
        return graph.jobs().retain(stage, constructor);
    }

    void enqueue(ActorCall call) {
        if (closing || state == State.ENDED) {
            // The node is yet to be linked to its arguments.
            graph.execute(() -> fail(call, refusal != null ? refusal : closed()));
        } else {
            queue.add(call);
        }
    }

    /** The call has got its argument, or is not wanted. The graph is in the middle of a change, so the rest comes later. */
    void changed(ActorCall call) {
        queue.update(call.caller());
        if (!advanceIsDue && (state == State.IDLE || call.isOver())) {
            advanceIsDue = true;
            graph.execute(advance);
        }
    }

    /** Starts the next job, or cancels one that nobody wants. */
    void advance() {
        advanceIsDue = false;
        if (state == State.VACANT) {
            construct();
        } else if (state == State.IDLE && (isFinished() || incarnation().eviction != null)) {
            retire();
        } else if (state == State.IDLE && queue.hasReady()) {
            send(queue.takeBatch());
        } else if (state == State.CONSTRUCTING ? isFinished() : sent != null && sent.isUnwanted()) {
            requireNonNull(job).cancel(true);
        }
    }

    private boolean isFinished() {
        return closing && queue.isEmpty();
    }

    private void construct() {
        Incarnation made = new Incarnation();
        incarnation = made;
        run(
                State.CONSTRUCTING,
                constructor.withLast(made.stage),
                result -> made.address = ActorTask.Address.of(result),
                failure -> end(isFinished() ? closed() : failure.prefixed(this + " could not be made: "), null));
    }

    private void send(List<ActorCall> calls) {
        List<ActorTask.Call> encoded = new ArrayList<>(calls.size());
        calls.forEach(call -> encoded.add(call.encoded()));
        long number = supervisors.beginBatch(this);
        SentCalls batch = new SentCalls(calls);
        sent = batch;
        String name = calls.size() == 1 ? calls.get(0).node().name() : "calls of " + constructor.name();
        JobSpec spec = jobOf(ActorTask.calls(address(), number, encoded), name);
        run(
                State.CALLING,
                // The object keeps what it has seen, so an argument must not change afterwards.
                calls.get(0).hasInput() ? spec.sealing() : spec,
                result -> {
                    CallReport report = CallReport.CODEC.read(new ByteSource(result));
                    batch.reported(report.results(), 0, this::succeed);
                    endBatch(number, batch, report.brief());
                },
                failure -> {
                    Outcome.Failed explained = explainLoss(failure);
                    batch.inDoubt().forEach(call -> fail(call, explained));
                    endBatch(number, batch, false);
                });
    }

    void progressed(CallReport report) {
        if (sent != null) {
            sent.reported(report.results(), 1, this::succeed);
            advance();
        }
    }

    private void endBatch(long number, SentCalls batch, boolean brief) {
        supervisors.endBatch(number);
        sent = null;
        queue.ran(batch.last(), brief);
        queue.giveBack(batch.unstarted());
    }

    /** What the call threw stands, even if its executor drains. */
    private Outcome.Failed explainLoss(Outcome.Failed failure) {
        String eviction = incarnation().eviction;
        return eviction == null
                ? failure
                : new Outcome.Failed(() -> {
                    JobFailedException own = failure.exception().get();
                    String lost = this + " was lost, and this call may have started, so it is not repeated: ";
                    return own.getCause() != null ? own : new JobFailedException(lost + eviction, null);
                });
    }

    /** If the executor has left, this job fails once the cause is known. */
    private void retire() {
        JobSpec close = jobOf(ActorTask.close(address()), "close " + constructor.name());
        run(State.RETIRING, close, result -> retired(null), this::retired);
    }

    private void retired(Outcome.@Nullable Failed failure) {
        String eviction = incarnation().eviction;
        if (isFinished()) {
            end(closed(), failure);
        } else if (restarts > 0) {
            restarts--;
            incarnation().lease.close();
            state = State.VACANT;
        } else {
            end(Outcome.Failed.of(this + " was lost, and has no restarts left: " + eviction), null);
        }
    }

    private void end(Outcome.Failed why, Outcome.@Nullable Failed ofClose) {
        state = State.ENDED;
        refusal = why;
        if (job != null) {
            job.cancel(true);
        }
        if (sent != null) {
            sent.inDoubt().forEach(call -> fail(call, why));
            queue.giveBack(sent.unstarted());
            sent = null;
        }
        queue.takeAll().forEach(call -> fail(call, why));
        incarnation().lease.close();
        broadcasts.close();
        ended.complete(Optional.ofNullable(ofClose));
    }

    private void run(State during, JobSpec spec, Consumer<byte[]> onSuccess, Consumer<Outcome.Failed> onFailure) {
        state = during;
        job = graph.jobs().submit(spec, new GraphJobs.Observer() {
            @Override
            public void succeeded(byte[] result) {
                jobEnded(onSuccess, result);
            }

            @Override
            public void failed(Outcome.Failed failure) {
                jobEnded(onFailure, failure);
            }
        });
    }

    private <T> void jobEnded(Consumer<T> next, T outcome) {
        job = null;
        if (state != State.ENDED) {
            state = State.IDLE;
            next.accept(outcome);
            advance();
        }
    }

    private JobSpec jobOf(Stage stage, String name) {
        return once.withLast(stage.named(name)).named(name);
    }

    private void succeed(ActorCall call, byte[] result) {
        call.end();
        if (Values.length(result) <= Values.SMALL_BYTES) {
            graph.succeed(call.node(), new Value.Constant(result));
        } else {
            Promise promise = graph.promise(call.node(), requireNonNull(once.classLoader()), () -> {}, () -> "");
            graph.callbacks().execute(() -> promise.fulfil(result));
        }
    }

    private void fail(ActorCall call, Outcome.Failed failure) {
        call.end();
        graph.fail(call.node(), failure);
    }

    private Outcome.Failed closed() {
        return Outcome.Failed.of(this + " is closed");
    }

    private Incarnation incarnation() {
        return requireNonNull(incarnation);
    }

    private ActorTask.Address address() {
        return requireNonNull(incarnation().address);
    }

    /** To be called on a thread that may wait. */
    String explain(ActorCall call) {
        record Wait(String what, @Nullable JobHandle job) {}
        Wait wait = CompletableFuture.supplyAsync(() -> new Wait(describeWait(call), job), graph::execute)
                .join();
        return wait.what + (wait.job == null ? "" : ": " + wait.job.explain());
    }

    private String describeWait(ActorCall call) {
        if (sent != null && sent.inDoubt().contains(call)) {
            return "sent to " + this;
        }
        return switch (state) {
            case VACANT, CONSTRUCTING -> "waiting for " + this + " to be made";
            case RETIRING -> "waiting for " + this + " to end, since " + incarnation().eviction;
            case IDLE, CALLING, ENDED -> "waiting for earlier calls of " + this;
        };
    }

    @Override
    public String toString() {
        return "the actor \"" + constructor.name() + "\"";
    }
}
