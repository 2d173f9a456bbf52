package io.dispatchery.standalone.master;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.backend.standalone.protocol.ClusterCodec;
import io.dispatchery.backend.standalone.protocol.ClusterMessage;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.Done;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorEnded;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.Heartbeat;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.KillExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RegisterApplication;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RegisterWorker;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.Registered;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.UnregisterApplication;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.WorkerDraining;
import io.dispatchery.backend.standalone.protocol.ExecutorKey;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Enters what Workers, applications and operators say into the roster. */
final class MasterEndpoint implements RpcEndpoint<ClusterMessage> {
    private static final Logger LOG = LoggerFactory.getLogger(MasterEndpoint.class);

    private final Roster roster;
    private final Duration timeout;
    private final Map<RpcPeer, Member> members = new HashMap<>();

    MasterEndpoint(Roster roster, Duration timeout) {
        this.roster = roster;
        this.timeout = timeout;
    }

    @Override
    public MessageCodec<ClusterMessage> codec() {
        return ClusterCodec.INSTANCE;
    }

    @Override
    public void receiveAndReply(ClusterMessage message, RpcCall<ClusterMessage> call) {
        Member member = heardFrom(call.sender());
        if (message instanceof RegisterWorker registration) {
            WorkerState worker = new WorkerState(registration, call.sender(), roster.now());
            admit(worker, roster.workers.put(worker.offer.id(), worker), call);
        } else if (message instanceof RegisterApplication registration) {
            ApplicationState application = new ApplicationState(registration, call.sender(), roster.now());
            admit(application, roster.applications.put(application.description.id(), application), call);
        } else if (message instanceof RequestStatus) {
            call.reply(roster.status());
        } else if (message instanceof KillExecutor kill) {
            takeAway(kill.key());
            call.reply(new Done());
        } else if (message instanceof Heartbeat && member != null) {
            call.reply(new Done());
        } else if (message instanceof UnregisterApplication && member instanceof ApplicationState application) {
            application.waiting.clear();
            application.placed.clear();
            application.leave = call;
        } else {
            throw new DispatcheryException("the sender is not registered with this Master");
        }
    }

    /** A registration replaces all that was known of its sender. */
    private void admit(Member member, @Nullable Member earlier, RpcCall<ClusterMessage> call) {
        if (earlier != null && !call.sender().equals(earlier.peer)) {
            earlier.disconnect("it has registered on another connection");
        }
        members.put(call.sender(), member);
        LOG.info("Registered {}", member);
        call.reply(new Registered(timeout));
    }

    private void takeAway(ExecutorKey key) {
        ApplicationState owner = roster.applications.get(key.applicationId());
        if (owner == null || !owner.forget(key.executorId())) {
            throw new DispatcheryException("the Master knows no " + key + "; see `dispatchery standalone status`");
        }
        owner.ended(key.executorId(), ExitCause.preempted("an operator killed it"));
    }

    @Override
    public void receive(ClusterMessage message, RpcPeer sender) {
        Member member = heardFrom(sender);
        if (member instanceof ApplicationState application) {
            if (message instanceof RequestExecutor request && !application.placed.containsKey(request.executorId())) {
                application.waiting.put(request.executorId(), "");
                application.avoid(request.avoidedWorkers());
            } else if (message instanceof KillExecutor kill) {
                application.ended(kill.key().executorId(), ExitCause.preempted("its application stopped it"));
            }
        } else if (member instanceof WorkerState worker) {
            if (message instanceof ExecutorEnded end) {
                worker.ended(end);
            } else if (message instanceof WorkerDraining) {
                worker.draining = true;
            }
        }
    }

    /** The member that speaks on this connection, unless it was removed or has moved to another. */
    private @Nullable Member heardFrom(RpcPeer sender) {
        Member member = members.get(sender);
        if (member == null || !sender.equals(member.peer)) {
            return null;
        }
        member.heardAt = roster.now();
        return member;
    }

    @Override
    public void onDisconnected(RpcPeer peer, String reason) {
        Member member = members.remove(peer);
        if (member == null || !member.isConnected()) {
            return;
        }
        if (member instanceof WorkerState worker && worker.draining && worker.bookings.isEmpty()) {
            // Its last ends may have come in this very turn.
            roster.review();
            roster.remove(worker, "has shut down");
        }
        member.peer = null;
    }
}
