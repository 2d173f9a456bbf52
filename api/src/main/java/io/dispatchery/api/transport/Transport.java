package io.dispatchery.api.transport;

import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.plugin.PluginContext;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Opens connections that carry frames of bytes. Core adds authentication, checksums and RPC on top.
 *
 * <ol>
 *   <li>Any transport of the same kind can connect to the address that {@link #listen} returns. If that address has
 *       a port, it is the one that was asked for.
 *   <li>Frames arrive whole, once, and in the order of the {@code send} calls, in both directions, from empty up to
 *       {@link Connection#MAX_FRAME_BYTES}.
 *   <li>A receiver hears nothing before {@link Connection#start}, and nothing sent before then is lost. Its calls never
 *       overlap, and never come from inside a call on its own connection.
 *   <li>{@code send} is thread-safe, never blocks and never throws, also on a closed connection or an interrupted
 *       thread.
 *   <li>While one end takes no frames, as before its start, the other end turns unwritable after a bounded number of
 *       bytes. It hears {@code onWritable} once they have drained.
 *   <li>Each end hears {@code onClosed} exactly once, last, whichever end closed; the end that closes hears it
 *       without waiting for its peer. Frames sent before {@code close} reach a peer that goes on reading. A
 *       receiver may close from inside its own call. The death of the peer's process counts as a close.
 *   <li>A frame longer than the receiving end's limit closes the connection, before memory is set aside for it.
 *       That end hears {@code onClosed} with a cause.
 *   <li>Both ends of a connection give the same {@link Connection#channelId}, and other connections give another.
 *       Each end tells its {@link Connection#privacy} and both hosts.
 *   <li>{@link #connect} never blocks, even if the peer does not answer, and fails its future if nothing listens at the address.
 *   <li>{@link #close} is bounded and idempotent. It closes every connection as in rule 6, stops listening and leaves
 *       no thread.
 * </ol>
 */
public interface Transport extends AutoCloseable {
    /**
     * Starts to accept connections, and returns the address for peers. Its scheme is the provider's {@link
     * Provider#scheme}. Once it has returned, it is not called again. After it has thrown, core may try another port.
     *
     * @param host the address to bind, for a transport that has a use for one
     * @param port the port to bind, or 0 for any
     * @param acceptor is given each incoming connection, and does not block
     */
    URI listen(String host, int port, Consumer<Connection> acceptor) throws IOException;

    CompletableFuture<Connection> connect(URI address);

    @Override
    void close();

    /** Chosen by the setting {@code transport} on the driver, and by the scheme of the driver's URL elsewhere. */
    interface Provider extends Plugin {
        default String scheme() {
            return name();
        }

        Transport create(PluginContext context) throws IOException;
    }
}
