package io.dispatchery.examples.grpc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Each connection is one streaming call, on a socket of its own. It has no TLS, and so stays on loopback. */
final class GrpcTransport implements Transport {
    private static final String LOOPBACK = "127.0.0.1";

    private final EventLoopGroup loop = new NioEventLoopGroup(1, new DefaultThreadFactory("grpc-transport", true));
    private final Set<GrpcConnection> connections = ConcurrentHashMap.newKeySet();
    private final Set<ManagedChannel> channels = ConcurrentHashMap.newKeySet();
    private volatile Server server;

    @Override
    public URI listen(String host, int port, Consumer<Connection> acceptor) throws IOException {
        if (!InetAddress.getByName(host).isLoopbackAddress()) {
            throw new IOException("the transport grpc has no TLS, so it listens on loopback and not on " + host);
        }
        ServerServiceDefinition service = ServerServiceDefinition.builder(Frames.EXCHANGE.getServiceName())
                .addMethod(Frames.EXCHANGE, (call, headers) -> {
                    ServerEnd end = new ServerEnd(call, loop);
                    var listener = end.open();
                    acceptor.accept(track(end));
                    return listener;
                })
                .build();
        server = NettyServerBuilder.forAddress(new InetSocketAddress(LOOPBACK, port))
                .channelType(NioServerSocketChannel.class)
                .bossEventLoopGroup(loop)
                .workerEventLoopGroup(loop)
                .directExecutor()
                .maxInboundMessageSize(Connection.MAX_FRAME_BYTES)
                .addService(service)
                .build()
                .start();
        return URI.create("grpc://" + LOOPBACK + ":" + server.getPort());
    }

    @Override
    public CompletableFuture<Connection> connect(URI address) {
        if (!LOOPBACK.equals(address.getHost())) {
            return CompletableFuture.failedFuture(new IOException(address + " is not on loopback"));
        }
        ManagedChannel channel = NettyChannelBuilder.forAddress(new InetSocketAddress(LOOPBACK, address.getPort()))
                .channelType(NioSocketChannel.class)
                .eventLoopGroup(loop)
                .directExecutor()
                .maxInboundMessageSize(Connection.MAX_FRAME_BYTES)
                .usePlaintext()
                .disableRetry()
                .build();
        channels.removeIf(ManagedChannel::isTerminated);
        channels.add(channel);
        ClientEnd end = new ClientEnd(channel.newCall(Frames.EXCHANGE, CallOptions.DEFAULT), loop);
        CompletableFuture<Connection> accepted = end.open();
        track(end).closed.thenRun(channel::shutdown);
        return accepted;
    }

    private GrpcConnection track(GrpcConnection connection) {
        connections.add(connection);
        connection.closed.thenRun(() -> connections.remove(connection));
        return connection;
    }

    /** Peers get five seconds to take what was sent. The end of the loop then closes every socket. */
    @Override
    public void close() {
        long deadline = System.nanoTime() + SECONDS.toNanos(5);
        connections.forEach(Connection::close);
        try {
            if (server != null) {
                server.shutdown().awaitTermination(deadline - System.nanoTime(), NANOSECONDS);
            }
            for (ManagedChannel channel : channels) {
                channel.awaitTermination(deadline - System.nanoTime(), NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        channels.forEach(ManagedChannel::shutdownNow);
        loop.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly(5, SECONDS);
    }
}
