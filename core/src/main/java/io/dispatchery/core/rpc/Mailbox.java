package io.dispatchery.core.rpc;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcException;
import io.dispatchery.api.rpc.RpcPeer;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes the calls on one endpoint, through its serial executor, and contains whatever they throw. */
final class Mailbox<M> {
    /** The ask number of a message that wants no answer. */
    static final long ONE_WAY = 0;

    private final String name;
    private final RpcEndpoint<M> endpoint;
    private final MessageCodec<M> codec;
    private final Executor serial;
    private volatile boolean closing;

    // Only calls on the serial executor touch these.
    private boolean started;
    private boolean stopped;
    private @Nullable Throwable startFailure;

    Mailbox(String name, RpcEndpoint<M> endpoint, Executor serial) {
        this.name = name;
        this.endpoint = endpoint;
        this.codec = endpoint.codec();
        this.serial = serial;
    }

    /** Lets a new peer send without limit to an endpoint that has no inbox to fill. */
    void introduceTo(Peer peer) {
        if (!(serial instanceof Inbox)) {
            peer.grant(name, Window.UNLIMITED);
        }
    }

    Executor serial() {
        return serial;
    }

    /** Undoes {@link #introduceTo}, since another endpoint may take the name. */
    void withdrawFrom(Peer peer) {
        if (!(serial instanceof Inbox)) {
            peer.grant(name, -Window.UNLIMITED);
        }
    }

    void start() {
        submit(this::startOnce);
    }

    /** A message waits in an inbox as bytes, whose size is known. With no inbox it is decoded at once. */
    void post(Peer sender, long number, ByteSource body, long cost) {
        if (serial instanceof Inbox inbox) {
            inbox.post(sender, cost, () -> {
                Delivery delivery = decode(sender, number, body);
                if (delivery != null) {
                    delivery.run();
                }
            });
            return;
        }
        Delivery delivery = decode(sender, number, body);
        if (delivery != null && !submit(delivery)) {
            delivery.fail(new RpcException("it has stopped"));
        }
    }

    void disconnected(Peer peer, String reason) {
        if (closing) {
            return;
        }
        submit(() -> {
            startOnce();
            try {
                if (!stopped && startFailure == null) {
                    endpoint.onDisconnected(peer, reason);
                }
            } catch (Throwable e) {
                log("onDisconnected", e);
            }
        });
    }

    /** The node is about to end its connections, which is no news of any peer. */
    void closing() {
        closing = true;
    }

    void stop() {
        submit(() -> {
            if (stopped) {
                return;
            }
            startOnce();
            stopped = true;
            try {
                endpoint.onStop();
            } catch (Throwable e) {
                log("onStop", e);
            }
        });
    }

    private boolean submit(Runnable call) {
        try {
            serial.execute(call);
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    /** Every call begins here, since a message may overtake {@link #start}. */
    private void startOnce() {
        if (!started) {
            started = true;
            try {
                endpoint.onStart();
            } catch (Throwable e) {
                startFailure = e;
                log("onStart", e);
            }
        }
    }

    private @Nullable Delivery decode(Peer sender, long number, ByteSource body) {
        try {
            return new Delivery(sender, number, codec.read(body));
        } catch (Throwable e) {
            String reason = "the endpoint \"" + name + "\" cannot read a message: " + Link.describe(e);
            if (number == ONE_WAY) {
                sender.disconnect(reason);
            } else {
                sender.refuse(number, reason);
            }
            return null;
        }
    }

    private void log(String method, Throwable failure) {
        LoggerFactory.getLogger(RpcNode.class).warn("The endpoint \"{}\" failed in {}", name, method, failure);
    }

    private final class Delivery implements Runnable, RpcCall<M> {
        private final Peer sender;
        private final long number;
        private final M message;
        private final AtomicBoolean answered;

        Delivery(Peer sender, long number, M message) {
            this.sender = sender;
            this.number = number;
            this.message = message;
            this.answered = new AtomicBoolean(number == ONE_WAY);
        }

        @Override
        public void run() {
            startOnce();
            try {
                if (stopped) {
                    fail(new RpcException("it has stopped"));
                } else if (startFailure != null) {
                    throw new RpcException("it failed to start: " + Link.describe(startFailure));
                } else if (number == ONE_WAY) {
                    endpoint.receive(message, sender);
                } else {
                    endpoint.receiveAndReply(message, this);
                }
            } catch (Throwable e) {
                if (answered.get()) {
                    log(number == ONE_WAY ? "receive" : "receiveAndReply", e);
                }
                fail(e);
            }
        }

        @Override
        public RpcPeer sender() {
            return sender;
        }

        @Override
        public void reply(M reply) {
            ByteSink frame = Kind.REPLY.begin();
            frame.writeVarLong(number);
            try {
                codec.write(reply, frame);
            } catch (Throwable e) {
                fail(e);
                return;
            }
            if (answered.compareAndSet(false, true)) {
                sender.transmit(frame);
            }
        }

        @Override
        public void fail(Throwable failure) {
            if (answered.compareAndSet(false, true)) {
                sender.refuse(number, Link.describe(failure));
            }
        }
    }
}
