package io.dispatchery.client.graph;

import io.dispatchery.api.job.Lease;
import io.dispatchery.task.result.ActorTask;
import io.dispatchery.task.result.ValueTask;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One call of an actor, from when it is made until its node has ended. */
final class ActorCall implements Work {
    private final Supervisor supervisor;
    private final Object caller;
    private final RefNode node;
    private final byte[] function;
    private final boolean takesArgument;
    private List<RefNode> arguments;

    /** These keep the function's broadcasts, and a large argument. */
    private final List<Lease> leases = new ArrayList<>(0);

    /** A call has effects, so its node stays needed however early its caller drops the handle. */
    @SuppressWarnings("UnusedVariable")
    private @Nullable Object handle;

    private ValueTask.@Nullable Argument argument;
    private boolean over;

    ActorCall(Supervisor supervisor, Object caller, RefNode node, byte[] function, List<RefNode> arguments) {
        this.supervisor = supervisor;
        this.caller = caller;
        this.node = node;
        this.function = function;
        this.arguments = arguments;
        this.takesArgument = !arguments.isEmpty();
    }

    Object caller() {
        return caller;
    }

    RefNode node() {
        return node;
    }

    /** Closes the lease when the call is over. */
    void keep(Lease lease) {
        leases.add(lease);
    }

    /** The call also waits for these nodes, which its function has captured. */
    void waitFor(List<RefNode> captured) {
        arguments = Stream.concat(arguments.stream(), captured.stream()).toList();
    }

    @Override
    public List<RefNode> arguments() {
        return arguments;
    }

    @Override
    public long bytes() {
        return function.length;
    }

    /** How much of a batch it takes. */
    long sentBytes() {
        return bytes() + (argument instanceof ValueTask.Constant constant ? constant.result().length : 0);
    }

    @Override
    public void added() {
        handle = node.handle();
        supervisor.enqueue(this);
    }

    @Override
    public void start(RefNode started) {
        if (takesArgument) {
            argument = arguments.get(0).value().asArgument();
            if (argument instanceof ValueTask.Produced produced) {
                keep(supervisor.retain(produced.stage()));
            }
        }
        arguments = List.of();
        supervisor.changed(this);
    }

    boolean lacksArgument() {
        return !over && !arguments.isEmpty();
    }

    /** Whether its argument is in the cluster, and not on the driver. */
    boolean hasInput() {
        return argument instanceof ValueTask.Produced;
    }

    ActorTask.Call encoded() {
        return new ActorTask.Call(function, argument);
    }

    @Override
    public void cancel() {
        if (!over) {
            end();
            supervisor.changed(this);
        }
    }

    /** It has a result or a failure, or is not wanted. */
    void end() {
        over = true;
        leases.forEach(Lease::close);
    }

    boolean isOver() {
        return over;
    }

    @Override
    public String explain() {
        return supervisor.explain(this);
    }
}
