package io.dispatchery.core.code;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.rpc.RpcPeer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks the {@link CodeEndpoint}. No wait here can be interrupted: a class is loaded for all tasks, so killing the one
 * that happened to need it first must not make it fail.
 */
final class CodeClient implements AutoCloseable {
    private final Supplier<RpcPeer> driver;
    private final Duration timeout;
    private @Nullable CompletableFuture<RpcPeer> connection;
    private boolean closed;

    CodeClient(Supplier<RpcPeer> driver, Duration timeout) {
        this.driver = driver;
        this.timeout = timeout;
    }

    List<List<Resource>> find(List<String> names, boolean every, boolean withContent) {
        return ((CodeMessage.Found) ask(new CodeMessage.Find(names, every, withContent), names.get(0))).resources();
    }

    byte[] download(Resource resource) {
        if (resource.size() > ByteSink.MAX_SIZE) {
            throw new DispatcheryException("the resource " + resource.name() + " has " + resource.size()
                    + " bytes, and the limit is 2 GiB; put it on the executors' class path");
        }
        byte[] content = resource.start();
        if (content.length < resource.size()) {
            ByteSink sink = new ByteSink((int) resource.size());
            sink.write(content);
            byte[] chunk;
            do {
                CodeMessage.Read next = new CodeMessage.Read(resource.name(), resource.index(), sink.size());
                chunk = ((CodeMessage.Chunk) ask(next, resource.name())).bytes();
                sink.write(chunk);
            } while (chunk.length == CodeMessage.CHUNK_BYTES);
            content = sink.size() == sink.array().length ? sink.array() : sink.toByteArray();
        }
        if (!Resource.hash(content).equals(resource.hash())) {
            throw new DispatcheryException(
                    resource.name()
                            + " changed on the driver while this executor read it; do not rebuild it in place under a running driver");
        }
        return content;
    }

    /** Fails with no {@link LinkageError}, which the JVM would remember and throw at every later use of the class. */
    private CodeMessage ask(CodeMessage request, String subject) {
        try {
            return connection()
                    .join()
                    .endpoint(CodeEndpoint.NAME, new CodeMessage.Codec())
                    .ask(request, timeout)
                    .join();
        } catch (CompletionException e) {
            throw new DispatcheryException("cannot get " + subject + " from the driver: " + e.getCause(), e.getCause());
        }
    }

    private synchronized CompletableFuture<RpcPeer> connection() {
        if (closed) {
            return CompletableFuture.failedFuture(new DispatcheryException("this executor has stopped"));
        }
        if (connection == null
                || connection.isCompletedExceptionally()
                || (connection.isDone() && !connection.join().isConnected())) {
            connection = CompletableFuture.supplyAsync(driver, CodeClient::runOnOwnThread);
        }
        return connection;
    }

    private static void runOnOwnThread(Runnable connect) {
        Thread thread = new Thread(null, connect, "dispatchery-code-connect", 0, false);
        thread.setDaemon(true);
        // The task's loader is the one that waits for this connection.
        thread.setContextClassLoader(CodeClient.class.getClassLoader());
        thread.start();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // If connecting fails, there is nothing to close.
    public synchronized void close() {
        closed = true;
        if (connection != null) {
            connection.thenAccept(peer -> peer.disconnect("the executor's class loader closed"));
        }
    }
}
