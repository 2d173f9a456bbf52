package io.dispatchery.client.graph;

import static java.util.Objects.requireNonNull;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One value of a graph. Any thread may use its public methods, and only the scheduler's loop the others. */
public final class RefNode {
    enum State {
        /** Some of its arguments do not exist yet. */
        WAITING,
        RUNNING,
        DONE,
        FAILED,
        /** It was closed, or nothing needs it. */
        FREED
    }

    private final String name;
    private final CompletableFuture<Outcome> ended = new CompletableFuture<>();

    private volatile boolean mayKill = true;
    private State state = State.WAITING;
    private @Nullable WeakReference<Object> handle;

    /** How many arguments of waiting nodes this one is, and one more while it is captured. */
    private int readers;

    private @Nullable List<RefNode> dependents;
    private @Nullable Work work;
    private @Nullable Value value;
    private Outcome.@Nullable Failed firstFailure;

    public RefNode(String name) {
        this.name = name;
    }

    public String name() {
        return name;
    }

    /** Completes on the scheduler's loop. Its handle may cancel it, which does nothing to the node. */
    public CompletableFuture<Outcome> ended() {
        return ended;
    }

    /** If the node's work is cancelled, what has started may finish. */
    public void forbidKill() {
        mayKill = false;
    }

    public boolean mayKill() {
        return mayKill;
    }

    State state() {
        return state;
    }

    boolean isUnfinished() {
        return state == State.WAITING || state == State.RUNNING;
    }

    void begin(Object ownHandle, Work toDo) {
        handle = new WeakReference<>(ownHandle);
        work = toDo;
    }

    /** What an unfinished node is to do. */
    Work work() {
        return requireNonNull(work);
    }

    /** The value of a node that is done. */
    Value value() {
        return requireNonNull(value);
    }

    /** The failure that a failed node had, or inherited. */
    Outcome.Failed firstFailure() {
        return requireNonNull(firstFailure);
    }

    /** Its handle, unless that is closed or unreachable. */
    @Nullable
    Object handle() {
        return handle == null ? null : handle.get();
    }

    void dropHandle() {
        handle = null;
    }

    boolean isNeeded() {
        return readers > 0 || handle() != null;
    }

    /** A reader that does not wait for it, such as a function that has captured it. */
    void addReader() {
        readers++;
    }

    void addReader(RefNode reader) {
        readers++;
        if (isUnfinished()) {
            dependents = dependents == null ? new ArrayList<>(2) : dependents;
            dependents.add(reader);
        }
    }

    void removeReader() {
        readers--;
    }

    /** The nodes that began to wait for this one before its end, once for each argument. */
    List<RefNode> takeDependents() {
        List<RefNode> taken = dependents == null ? List.of() : dependents;
        dependents = null;
        return taken;
    }

    void start() {
        state = State.RUNNING;
    }

    void succeed(Value made) {
        state = State.DONE;
        work = null;
        value = made;
        ended.complete(made.outcome());
    }

    void fail(Outcome.Failed own, Outcome.Failed first) {
        state = State.FAILED;
        work = null;
        firstFailure = first;
        ended.complete(own);
    }

    void free() {
        state = State.FREED;
        work = null;
        value = null;
        dependents = null;
    }
}
