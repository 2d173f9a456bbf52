package io.dispatchery.core.scheduler.cluster;

import static com.google.common.base.Preconditions.checkState;

import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.job.Needs;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.protocol.Pacing;
import io.dispatchery.core.scheduler.environment.Clock;
import io.dispatchery.core.scheduler.environment.ExecutorLink;
import io.dispatchery.core.scheduler.outbox.Outboxes;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** One incarnation of an executor. Its life moves only forwards, and only through {@link Membership}. */
public final class ExecutorState {
    /** Where an executor is in its life. */
    public enum Life {
        /** It takes work. */
        SERVING,
        /** It finishes what it has and gets no more. Its end will be nobody's fault. */
        DRAINING,
        /** It has left, and its id may name another. */
        GONE
    }

    private final ExecutorInfo info;
    private final boolean embedded;
    private final Set<String> kinds;
    private final Map<String, String> labels;
    private final ExecutorLink link;
    private final Outboxes.Outbox outbox;
    private final Slots slots;
    private final Health health = new Health();
    private Life life = Life.SERVING;
    private Pacing pacing = Pacing.NEAR;
    private long heardAt;
    private long bytesHeard;

    ExecutorState(RegisterExecutor registration, ExecutorLink link, Outboxes.Outbox outbox, Clock clock) {
        ExecutorInfo given = registration.info();
        this.info = new ExecutorInfo(
                given.id(),
                // Behind NAT or a proxy, the driver sees the same host for all executors.
                given.address().isEmpty() ? link.host() : given.host(),
                given.address(),
                given.processId(),
                given.cores(),
                given.memoryBytes(),
                given.resources(),
                given.labels(),
                given.log());
        this.embedded = registration.embedded();
        this.kinds = registration.kinds().keySet();
        this.labels = new HashMap<>(info.labels());
        labels.put(Needs.EXECUTOR_LABEL, info.id());
        this.link = link;
        this.outbox = outbox;
        this.slots = new Slots(info, clock);
        this.heardAt = clock.now();
    }

    public String id() {
        return info.id();
    }

    public ExecutorInfo info() {
        return info;
    }

    /** Its name and address, as those who read its blocks are told them. */
    public Holder holder() {
        return new Holder(info.id(), info.address());
    }

    /** Whether it shares the driver's JVM, and so cannot be ended by force. */
    public boolean isEmbedded() {
        return embedded;
    }

    public Set<String> kinds() {
        return kinds;
    }

    public ExecutorLink link() {
        return link;
    }

    public Outboxes.Outbox outbox() {
        return outbox;
    }

    public Slots slots() {
        return slots;
    }

    public Health health() {
        return health;
    }

    public Pacing pacing() {
        return pacing;
    }

    public void setPacing(Pacing measured) {
        pacing = measured;
    }

    public Life life() {
        return life;
    }

    void moveOnTo(Life next) {
        checkState(next.compareTo(life) > 0, "%s cannot go from %s to %s", this, life, next);
        life = next;
    }

    /** Whether it could run a task of this kind and with these needs, if it had nothing else to do. */
    public boolean suits(String kind, Needs needs) {
        return offers(kind, needs) && slots.capacity(needs) > 0;
    }

    /** Whether it would {@linkplain #suits suit} the task if it had no residents, as a new one like it would. */
    public boolean suitsWithoutResidents(String kind, Needs needs) {
        return offers(kind, needs) && slots.isLargeEnoughFor(needs);
    }

    private boolean offers(String kind, Needs needs) {
        return kinds.contains(kind)
                && (needs.labels().isEmpty()
                        || labels.entrySet().containsAll(needs.labels().entrySet()));
    }

    /** Whether it takes new work with these needs. One that drains takes only what is pinned to it. */
    public boolean isOpenTo(Needs needs) {
        return life == Life.SERVING || (life == Life.DRAINING && needs.executorId() != null);
    }

    /** Looks for signs of life, and returns for how long there has been none. */
    public long silentNanos(long now) {
        long bytes = link.bytesReceived();
        if (bytes != bytesHeard) {
            bytesHeard = bytes;
            heardAt = now;
        }
        return now - heardAt;
    }

    @Override
    public String toString() {
        return "executor " + info.id();
    }
}
