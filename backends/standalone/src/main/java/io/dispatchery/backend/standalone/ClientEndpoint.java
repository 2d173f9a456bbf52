package io.dispatchery.backend.standalone;

import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.backend.standalone.protocol.ApplicationDescription;
import io.dispatchery.backend.standalone.protocol.ClusterCodec;
import io.dispatchery.backend.standalone.protocol.ClusterMessage;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorEnded;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorPlaced;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorQueued;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.KillExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RegisterApplication;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.UnregisterApplication;
import io.dispatchery.backend.standalone.protocol.ExecutorKey;
import io.dispatchery.backend.standalone.protocol.MasterLink;
import io.dispatchery.backend.standalone.protocol.Masters.Contact;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** An application as its Master sees it. It remembers the executors that it wants, to tell any Master that comes. */
final class ClientEndpoint implements RpcEndpoint<ClusterMessage>, MasterLink.Member {
    private static final Duration REGISTER_PATIENCE = Duration.ofSeconds(30);
    private static final Duration UNREGISTER_PATIENCE = Duration.ofSeconds(10);

    private final ApplicationDescription description;
    private final SchedulerBackend.Context context;

    /** The id of each executor's Worker, or empty text while it waits for one. */
    private final Map<String, String> wanted = new LinkedHashMap<>();

    private Contact contact;

    ClientEndpoint(ApplicationDescription description, SchedulerBackend.Context context, Contact contact) {
        this.description = description;
        this.context = context;
        this.contact = contact;
    }

    @Override
    public synchronized CompletableFuture<ClusterMessage> register(Contact newContact) {
        contact = newContact;
        return contact.master().ask(new RegisterApplication(description, wanted), REGISTER_PATIENCE);
    }

    @Override
    public synchronized void lostMaster(String reason) {
        wanted.forEach((executorId, workerId) -> {
            if (workerId.isEmpty()) {
                context.queued(executorId, "no Master answers (" + reason + ")");
            }
        });
    }

    /** If the message is lost with its connection, the next registration makes up for it. */
    synchronized void request(String executorId, List<String> avoidedWorkers) {
        wanted.put(executorId, "");
        contact.master().send(new RequestExecutor(executorId, avoidedWorkers));
    }

    synchronized void kill(String executorId) {
        if (wanted.remove(executorId) != null) {
            contact.master().send(new KillExecutor(new ExecutorKey(description.id(), executorId)));
        }
    }

    synchronized CompletableFuture<ClusterMessage> unregister() {
        wanted.clear();
        return contact.master().ask(new UnregisterApplication(), UNREGISTER_PATIENCE);
    }

    @Override
    public MessageCodec<ClusterMessage> codec() {
        return ClusterCodec.INSTANCE;
    }

    @Override
    public synchronized void receive(ClusterMessage message, RpcPeer sender) {
        if (!sender.equals(contact.peer())) {
            return;
        }
        if (message instanceof ExecutorQueued queued) {
            context.queued(queued.executorId(), queued.reason());
        } else if (message instanceof ExecutorPlaced placed) {
            wanted.replace(placed.executorId(), placed.workerId());
            context.placed(placed.executorId(), placed.workerId());
            context.running(placed.executorId());
        } else if (message instanceof ExecutorEnded ended) {
            wanted.remove(ended.key().executorId());
            context.exited(ended.key().executorId(), ended.cause());
        }
    }
}
