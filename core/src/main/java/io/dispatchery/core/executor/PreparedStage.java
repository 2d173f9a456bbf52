package io.dispatchery.core.executor;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.Task;
import io.dispatchery.core.broadcast.BroadcastCache;
import io.dispatchery.core.protocol.Message.DefineStage;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A stage's task on one executor. The first attempt prepares it; if that fails, the next tries again. */
final class PreparedStage {
    final DefineStage definition;
    final JobCode code;

    /** Where the attempts run if they take no slot. It is null if they take one, and so go to the executor backend. */
    final @Nullable SlotlessThreads slotless;

    private final Services services;
    private final ReentrantLock preparing = new ReentrantLock();
    private volatile @Nullable Task task;
    private volatile BroadcastCache.@Nullable OfStage broadcasts;

    PreparedStage(DefineStage definition, Services services) {
        this.definition = definition;
        this.code = services.codes.of(definition.loaderId());
        this.slotless =
                definition.cores() == 0 ? new SlotlessThreads(services.threads, services.backend.capacity()) : null;
        this.services = services;
    }

    Task task() throws Exception {
        Task ready = task;
        return ready != null ? ready : prepare();
    }

    private Task prepare() throws Exception {
        preparing.lockInterruptibly();
        try {
            Task ready = task;
            if (ready == null) {
                // This readies the loader too, which a kind that decodes nothing needs as well.
                var unused = code.serializer();
                ready = services.kind(definition.kind()).prepare(definition.payload(), code);
                task = ready;
            }
            return ready;
        } finally {
            preparing.unlock();
        }
    }

    BroadcastCache.OfStage broadcasts() {
        BroadcastCache.OfStage known = broadcasts;
        return known != null ? known : firstBroadcasts(code.serializer());
    }

    private synchronized BroadcastCache.OfStage firstBroadcasts(Serializer serializer) {
        BroadcastCache.OfStage known = broadcasts;
        if (known == null) {
            known = services.broadcasts.forStage(code.id, serializer);
            broadcasts = known;
        }
        return known;
    }

    void release() {
        Task ready = task;
        try {
            if (ready != null) {
                ready.release();
            }
        } catch (Throwable e) {
            LoggerFactory.getLogger(PreparedStage.class)
                    .warn("a task of kind {} failed to release", definition.kind(), e);
        }
        BroadcastCache.OfStage read = broadcasts;
        if (read != null) {
            read.release();
        }
    }
}
