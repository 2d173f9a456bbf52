package io.dispatchery.core.driver;

import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.core.protocol.ControlCodec;
import io.dispatchery.core.protocol.Message;
import io.dispatchery.core.protocol.Message.DriverProperties;
import io.dispatchery.core.protocol.Message.RegisterExecutor;
import io.dispatchery.core.protocol.Message.RetrieveProperties;
import io.dispatchery.core.scheduler.Scheduler;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Takes executors' messages to the scheduler. It runs on the scheduler's loop. */
final class DriverEndpoint implements RpcEndpoint<Message> {
    private final Scheduler scheduler;
    private final Supplier<DriverProperties> properties;
    private final RecentEvents recent;
    private final Consumer<Throwable> onFailure;
    private final Consumer<String> onHangUp;
    private final Function<RpcPeer, PeerLink> newLink;
    private final Map<RpcPeer, PeerLink> links = new HashMap<>();

    DriverEndpoint(
            Scheduler scheduler,
            Supplier<DriverProperties> properties,
            RecentEvents recent,
            Consumer<Throwable> onFailure,
            Consumer<String> onDismissal,
            Consumer<String> onHangUp) {
        this.scheduler = scheduler;
        this.properties = properties;
        this.recent = recent;
        this.onFailure = onFailure;
        this.onHangUp = onHangUp;
        this.newLink = peer -> new PeerLink(peer, onDismissal);
    }

    @Override
    public MessageCodec<Message> codec() {
        return ControlCodec.INSTANCE;
    }

    @Override
    public void receiveAndReply(Message message, RpcCall<Message> call) {
        if (!(message instanceof RetrieveProperties)) {
            throw new RpcException("the driver answers no ask but RetrieveProperties");
        }
        call.reply(properties.get());
    }

    @Override
    public void receive(Message message, RpcPeer sender) {
        try {
            PeerLink link = links.computeIfAbsent(sender, newLink);
            if (message instanceof RegisterExecutor registration && link.executorId == null) {
                link.executorId = registration.info().id();
            }
            recent.add(message.getClass().getSimpleName(), RecentEvents.NO_ID, link.executorId);
            scheduler.receive(link, message);
        } catch (RuntimeException | Error e) {
            onFailure.accept(e);
        }
    }

    @Override
    public void onDisconnected(RpcPeer peer, String reason) {
        PeerLink link = links.remove(peer);
        try {
            if (link != null) {
                recent.add("disconnection", RecentEvents.NO_ID, link.executorId);
                scheduler.disconnected(link, "its connection ended (" + reason + ")");
                if (link.executorId != null) {
                    onHangUp.accept(link.executorId);
                }
            }
        } catch (RuntimeException | Error e) {
            onFailure.accept(e);
        }
    }
}
