package io.dispatchery.standalone.master;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.backend.standalone.protocol.ApplicationDescription;
import io.dispatchery.backend.standalone.protocol.Booking;
import io.dispatchery.backend.standalone.protocol.ClusterMessage;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorEnded;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.KillExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RegisterWorker;
import io.dispatchery.backend.standalone.protocol.ExecutorKey;
import io.dispatchery.backend.standalone.protocol.WorkerOffer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** A Worker, with what it reported when it registered and what has happened since. */
final class WorkerState extends Member {
    private static final int REMEMBERED_ENDS = 1_000;

    final WorkerOffer offer;
    final Map<ExecutorKey, Booking> bookings = new LinkedHashMap<>();
    boolean draining;

    private final Set<ExecutorKey> killed = new HashSet<>();
    private final Map<ExecutorKey, ExitCause> ends = new LinkedHashMap<>();

    WorkerState(RegisterWorker registration, RpcPeer peer, long now) {
        super(ClusterMessage.WORKER_ENDPOINT, peer, now);
        offer = registration.offer();
        draining = registration.draining();
        registration.ended().forEach(this::ended);
        registration.running().forEach(booking -> bookings.put(booking.key(), booking));
    }

    boolean hasRoomFor(ApplicationDescription application) {
        return isConnected()
                && !draining
                && offer.hasRoom(application.coresPerExecutor(), application.memoryPerExecutor(), bookings.values());
    }

    int freeCores() {
        return offer.freeCores(bookings.values());
    }

    /** The booking stays until the Worker reports the end. */
    void kill(ExecutorKey key) {
        if (killed.add(key)) {
            send(new KillExecutor(key));
        }
    }

    boolean isKilling(ExecutorKey key) {
        return killed.contains(key);
    }

    void ended(ExecutorEnded end) {
        bookings.remove(end.key());
        killed.remove(end.key());
        ends.put(end.key(), end.cause());
        if (ends.size() > REMEMBERED_ENDS) {
            ends.remove(ends.keySet().iterator().next());
        }
    }

    /** Why an executor that was placed here is not here. */
    ExitCause endOf(ExecutorKey key) {
        return ends.getOrDefault(key, ExitCause.preempted("its start was lost with the link to " + this));
    }

    @Override
    public String toString() {
        return "the Worker at " + offer.url();
    }
}
