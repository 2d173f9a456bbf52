package io.dispatchery.testkit.contract;

import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.transport.local.LocalTransportProvider;
import io.dispatchery.transport.netty.NettyTransportProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A built-in transport, with one flaw. Closing the provider cleans up after any of them. */
final class FlawedTransport implements Transport.Provider, AutoCloseable {
    enum Flaw {
        NONE(0),
        WRONG_SCHEME(1),
        IGNORES_THE_PORT(1, "addressHasThePortThatWasAskedFor", "the port in"),
        DROPS_EMPTY_FRAMES(2),
        CUTS_LONG_FRAMES(2),
        CALLS_BACK_FROM_SEND(3),
        THROWS_WHEN_CLOSED(4),
        CLEARS_THE_INTERRUPT(4),
        ALWAYS_WRITABLE(5),
        READS_BEFORE_THE_START(5, "endThatTakesNoFramesMakesTheSenderUnwritable", "still writable"),
        NEVER_SAYS_WRITABLE(5),
        REPORTS_THE_CLOSE_TWICE(6),
        NEVER_REPORTS_THE_CLOSE(6),
        CLOSE_WAITS_FOR_THE_RECEIVER(6, "receiverMayCloseFromInsideItsCalls", ""),
        MISSES_A_DEATH(6, "deathOfThePeerIsReportedToWhoeverConnectedOrAccepted", "onClosed did not come"),
        GIVES_NO_CAUSE(7, "limitIsAskedForEachFrameAndEnforced", "the cause of the close"),
        IGNORES_THE_LIMIT(7),
        READS_THE_LIMIT_ONCE(7),
        ONE_CHANNEL_ID(8),
        GIVES_NO_PRIVACY(8, "eachEndTellsItsPrivacyAndHosts", "privacy()"),
        THROWS_FROM_CONNECT(9),
        CONNECTS_SLOWLY(9, "connectDoesNotWaitForAListener", "connect returns at once"),
        WAITS_FOR_THE_SOCKET(9, "connectDoesNotWaitForAHostThatIsDown", "connect returns at once"),
        WAITS_FOR_THE_GREETING(9, "connectDoesNotWaitForAFrozenPeer", "connect returns at once"),
        LEAVES_A_THREAD(10),
        LEAVES_CONNECTIONS_OPEN(10);

        final int rule;

        /** The test that must notice it, and what that says. Empty if any test of the rule may. */
        final String test;

        final String complaint;

        Flaw(int rule) {
            this(rule, "", "");
        }

        Flaw(int rule, String test, String complaint) {
            this.rule = rule;
            this.test = test;
            this.complaint = complaint;
        }

        boolean needsSockets() {
            return Set.of(IGNORES_THE_PORT, MISSES_A_DEATH, WAITS_FOR_THE_SOCKET, WAITS_FOR_THE_GREETING)
                    .contains(this);
        }
    }

    private final Flaw flaw;
    private final Transport.Provider sound;
    private final Set<ByteBuffer> closedChannels = ConcurrentHashMap.newKeySet();
    private final List<Transport> made = new ArrayList<>();
    private final CompletableFuture<Void> cleanedUp = new CompletableFuture<>();

    FlawedTransport(Flaw flaw) {
        this.flaw = flaw;
        this.sound = flaw.needsSockets() ? new NettyTransportProvider() : new LocalTransportProvider();
    }

    @Override
    public String name() {
        return flaw == Flaw.WRONG_SCHEME ? "other" : sound.name();
    }

    @Override
    public Transport create(PluginContext context) throws IOException {
        Transport real = sound.create(context);
        made.add(real);
        if (flaw == Flaw.LEAVES_A_THREAD) {
            new Thread(cleanedUp::join).start();
        }
        return new Transport() {
            private volatile boolean hasConnected;

            @Override
            public URI listen(String host, int port, Consumer<Connection> acceptor) throws IOException {
                return real.listen(
                        host,
                        flaw == Flaw.IGNORES_THE_PORT ? 0 : port,
                        connection -> acceptor.accept(new End(connection)));
            }

            @Override
            public CompletableFuture<Connection> connect(URI address) {
                if (flaw == Flaw.CONNECTS_SLOWLY && hasConnected) {
                    cleanedUp.join();
                } else if (flaw == Flaw.WAITS_FOR_THE_SOCKET) {
                    try {
                        SocketChannel.open(new InetSocketAddress(address.getHost(), address.getPort()))
                                .close();
                    } catch (IOException e) {
                        return CompletableFuture.failedFuture(e);
                    }
                }
                hasConnected = true;
                CompletableFuture<Connection> result = real.connect(address).thenApply(End::new);
                if (flaw == Flaw.WAITS_FOR_THE_GREETING) {
                    result.exceptionally(failure -> null).join();
                }
                return flaw == Flaw.THROWS_FROM_CONNECT ? CompletableFuture.completedFuture(result.join()) : result;
            }

            @Override
            public void close() {
                if (flaw != Flaw.LEAVES_CONNECTIONS_OPEN) {
                    real.close();
                }
            }
        };
    }

    @Override
    public void close() {
        cleanedUp.complete(null);
        made.forEach(Transport::close);
    }

    private final class End implements Connection, Connection.Receiver {
        private final Connection real;
        private volatile Receiver receiver;
        private volatile int firstLimit;
        private volatile boolean closed;
        private volatile boolean delivering;

        End(Connection real) {
            this.real = real;
            if (flaw == Flaw.READS_BEFORE_THE_START) {
                receiver = new ConnectionProbe(real, Duration.ZERO);
                real.start(this);
            }
        }

        @Override
        public void start(Receiver receiver) {
            this.receiver = receiver;
            firstLimit = receiver.frameLimit();
            if (flaw != Flaw.READS_BEFORE_THE_START) {
                real.start(this);
            }
        }

        @Override
        public void send(byte[] frame) {
            if (flaw == Flaw.THROWS_WHEN_CLOSED && closed) {
                throw new IllegalStateException("closed");
            } else if (flaw == Flaw.CLEARS_THE_INTERRUPT) {
                Thread.interrupted();
            } else if (flaw == Flaw.CALLS_BACK_FROM_SEND) {
                receiver.onWritable();
            }
            if (flaw != Flaw.DROPS_EMPTY_FRAMES || frame.length > 0) {
                real.send(
                        flaw == Flaw.CUTS_LONG_FRAMES && frame.length > 65_535 ? Arrays.copyOf(frame, 65_535) : frame);
            }
        }

        @Override
        public boolean isWritable() {
            return flaw == Flaw.ALWAYS_WRITABLE || real.isWritable();
        }

        @Override
        public Privacy privacy() {
            return flaw == Flaw.GIVES_NO_PRIVACY ? null : real.privacy();
        }

        @Override
        public byte[] channelId() {
            return flaw == Flaw.ONE_CHANNEL_ID ? new byte[1] : real.channelId();
        }

        @Override
        public void close() {
            if (flaw == Flaw.CLOSE_WAITS_FOR_THE_RECEIVER && delivering) {
                cleanedUp.join();
            }
            closed = true;
            closedChannels.add(ByteBuffer.wrap(real.channelId()));
            real.close();
        }

        @Override
        public int frameLimit() {
            return switch (flaw) {
                case IGNORES_THE_LIMIT -> MAX_FRAME_BYTES;
                case READS_THE_LIMIT_ONCE -> firstLimit;
                default -> receiver.frameLimit();
            };
        }

        @Override
        public void onFrame(byte[] frame) {
            delivering = true;
            receiver.onFrame(frame);
            delivering = false;
        }

        @Override
        public void onWritable() {
            if (flaw != Flaw.NEVER_SAYS_WRITABLE) {
                receiver.onWritable();
            }
        }

        @Override
        public void onClosed(Throwable cause) {
            if (flaw == Flaw.REPORTS_THE_CLOSE_TWICE) {
                receiver.onClosed(cause);
            }
            if (flaw == Flaw.MISSES_A_DEATH && !closedChannels.contains(ByteBuffer.wrap(real.channelId()))) {
                return;
            }
            if (flaw != Flaw.NEVER_REPORTS_THE_CLOSE) {
                receiver.onClosed(flaw == Flaw.GIVES_NO_CAUSE ? null : cause);
            }
        }
    }
}
