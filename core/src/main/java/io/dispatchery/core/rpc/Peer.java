package io.dispatchery.core.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcEndpointRef;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.core.host.Threads;
import java.time.Duration;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Sends, asks and answers between this node's endpoints and those of one peer. Subclasses move the bytes. */
abstract class Peer implements RpcPeer, Link.Listener {
    private final Map<String, Mailbox<?>> mailboxes;
    private final Map<String, Window> windows = new ConcurrentHashMap<>();
    private final Asks asks;

    Peer(Map<String, Mailbox<?>> mailboxes, Threads threads) {
        this.mailboxes = mailboxes;
        this.asks = new Asks(threads);
    }

    abstract void transmit(ByteSink frame);

    @Override
    public <M> RpcEndpointRef<M> endpoint(String name, MessageCodec<M> codec) {
        return new Ref<>(name, codec);
    }

    @Override
    public void onMessage(Kind kind, ByteSource fields, int length) {
        switch (kind) {
            case SEND -> {
                String name = fields.readString();
                Mailbox<?> mailbox = mailboxes.get(name);
                if (mailbox == null) {
                    throw new RpcException(unknown(name));
                }
                mailbox.post(this, Mailbox.ONE_WAY, fields, Window.cost(length));
            }
            case ASK -> {
                String name = fields.readString();
                long number = fields.readVarLong();
                Mailbox<?> mailbox = mailboxes.get(name);
                if (mailbox == null) {
                    grant(name, Window.cost(length));
                    refuse(number, unknown(name));
                } else {
                    mailbox.post(this, number, fields, Window.cost(length));
                }
            }
            case REPLY -> asks.reply(fields.readVarLong(), fields);
            case FAILURE -> asks.fail(fields.readVarLong(), fields.readString());
            case CREDIT -> window(fields.readString()).add(fields.readLong());
            default -> throw new MalformedBytesException("a " + kind + " frame came after the handshake");
        }
    }

    private String unknown(String name) {
        return "no endpoint \"" + name + "\" is registered (found: "
                + String.join(", ", new TreeSet<>(mailboxes.keySet()))
                + "); a plugin's endpoint starts when the setting endpoints names it";
    }

    @Override
    public void onEnding(String reason) {
        asks.end("the connection to " + host() + " ended: " + reason);
    }

    @Override
    public void onEnded(String reason) {
        for (Mailbox<?> mailbox : mailboxes.values()) {
            mailbox.disconnected(this, reason);
        }
    }

    /** Fails one of the peer's asks. */
    void refuse(long number, String reason) {
        ByteSink frame = Kind.FAILURE.begin();
        frame.writeVarLong(number);
        frame.writeString(reason);
        transmit(frame);
    }

    /** Notes that an endpoint here took one of the peer's messages. */
    void taken(String endpoint, long cost) {
        long due = window(endpoint).taken(cost);
        if (due > 0) {
            grant(endpoint, due);
        }
    }

    /** Changes how much the peer may send to an endpoint here. */
    void grant(String endpoint, long change) {
        ByteSink frame = Kind.CREDIT.begin();
        frame.writeString(endpoint);
        frame.writeLong(change);
        transmit(frame);
    }

    private Window window(String endpoint) {
        return windows.computeIfAbsent(endpoint, name -> new Window());
    }

    private final class Ref<M> implements RpcEndpointRef<M> {
        private final String name;
        private final byte[] encodedName;
        private final MessageCodec<M> codec;
        private final Window window;

        Ref(String name, MessageCodec<M> codec) {
            this.name = name;
            this.encodedName = name.getBytes(UTF_8);
            this.codec = codec;
            this.window = window(name);
        }

        @Override
        public void send(M message) {
            ByteSink frame = Kind.SEND.begin();
            frame.writeBytes(encodedName);
            codec.write(message, frame);
            if (isConnected()) {
                spend(frame);
            }
            transmit(frame);
        }

        @Override
        public CompletableFuture<M> ask(M message, Duration timeout) {
            long number = asks.nextNumber();
            ByteSink frame = Kind.ASK.begin();
            frame.writeBytes(encodedName);
            frame.writeVarLong(number);
            try {
                codec.write(message, frame);
                if (isConnected()) {
                    spend(frame);
                }
            } catch (RuntimeException e) {
                return CompletableFuture.failedFuture(e);
            }
            CompletableFuture<M> answer = asks.add(number, name, codec, timeout);
            transmit(frame);
            return answer;
        }

        private void spend(ByteSink frame) {
            if (!window.trySpend(Window.cost(frame.size()))) {
                throw new RpcException("the endpoint \"" + name + "\" on " + host() + " is too far behind, so this"
                        + " message was not sent; try again later, or use ask and wait for its answers");
            }
        }
    }
}
