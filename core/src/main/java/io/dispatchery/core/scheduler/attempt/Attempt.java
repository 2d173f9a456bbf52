package io.dispatchery.core.scheduler.attempt;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.core.protocol.Message.Stack;
import io.dispatchery.core.scheduler.cluster.ExecutorState;
import io.dispatchery.core.scheduler.graph.StageState;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An attempt that an executor holds. It keeps its slot until the executor reports it, even after it was killed.
 *
 * <p>It stands for the attempts that follow it in its launch too, until something sets one apart: a kill, a twin, or an
 * outcome of its own. So small tasks that simply succeed cost the driver no object each.
 */
public final class Attempt {
    /** Whether the attempt's outcome still counts. */
    public enum Status {
        LIVE,
        /** It is not to start, but may finish if it has. Whatever it reports is ignored. */
        RECALLED,
        /** Whatever it reports is ignored. */
        KILLED,
        /** It was killed, and has run on for longer than it may. */
        STUCK
    }

    private final Sent sent;
    private long id;
    private int partition;
    private int count;
    private Status status = Status.LIVE;
    private long killedAt;
    private String killReason = "";
    private @Nullable Stack stack;
    private boolean suspended;
    private @Nullable Runnable onEnd;

    /** What the attempts of one launch share. */
    record Sent(Launch launch, int number, Map<String, List<String>> resources, long time, long bytesEach) {}

    Attempt(Sent sent, long id, int partition, int count) {
        this.sent = sent;
        this.id = id;
        this.partition = partition;
        this.count = count;
    }

    public Launch launch() {
        return sent.launch;
    }

    /** The addresses of the named resources that it holds. */
    public Map<String, List<String>> resources() {
        return sent.resources();
    }

    Sent sent() {
        return sent;
    }

    public StageState stage() {
        return sent.launch.stage();
    }

    public ExecutorState executor() {
        return sent.launch.executor();
    }

    public long launchedAt() {
        return sent.time;
    }

    /** How many attempts at its partition came before it. */
    public int number() {
        return sent.number;
    }

    public long id() {
        return id;
    }

    public long lastId() {
        return id + count - 1;
    }

    public int partition() {
        return partition;
    }

    /** The partition after its last. */
    public int end() {
        return partition + count;
    }

    public int count() {
        return count;
    }

    public Status status() {
        return status;
    }

    public boolean isLive() {
        return status == Status.LIVE;
    }

    public String killReason() {
        return killReason;
    }

    /** Where its executor last saw it, if it has run for long. */
    public @Nullable Stack stack() {
        return stack;
    }

    /** The attempt must have been set apart. */
    public void wasSeenAt(Stack latest) {
        stack = latest;
    }

    /** Whether it has given up its cores while it waits. */
    boolean isSuspended() {
        return suspended;
    }

    void setSuspended(boolean now) {
        suspended = now;
    }

    /** The action runs once, when the attempt is killed or retired. The attempt must have been set apart. */
    public void whenOver(Runnable action) {
        Runnable earlier = onEnd;
        onEnd = earlier == null
                ? action
                : () -> {
                    earlier.run();
                    action.run();
                };
    }

    void tellOfEnd() {
        Runnable action = onEnd;
        onEnd = null;
        if (action != null) {
            action.run();
        }
    }

    long killedAt() {
        return killedAt;
    }

    /** The block that it writes, if it writes one. */
    public BlockId block() {
        return new BlockId(stage().id(), id);
    }

    /** Returns the first few, and from now on stands for the rest. */
    Attempt cutFront(int few) {
        Attempt front = new Attempt(sent, id, partition, few);
        id += few;
        partition += few;
        count -= few;
        return front;
    }

    void kill(long now, String reason) {
        status = Status.KILLED;
        killedAt = now;
        killReason = reason;
    }

    void recall() {
        status = Status.RECALLED;
        killReason = "its job was cancelled";
    }

    void markStuck() {
        status = Status.STUCK;
    }

    /** The first of the attempts that it stands for, as listeners see it. */
    public AttemptInfo describe() {
        Launch launch = sent.launch;
        return new AttemptInfo(
                id,
                launch.job().id(),
                stage().id(),
                partition,
                sent.number,
                executor().id(),
                launch.purpose());
    }

    @Override
    public String toString() {
        return "task " + partition + " of " + stage();
    }
}
