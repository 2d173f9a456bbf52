package io.dispatchery.core.code;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.plugin.DaemonThreads;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.core.code.CodeMessage.Chunk;
import io.dispatchery.core.code.CodeMessage.ListFiles;
import io.dispatchery.core.code.CodeMessage.ListedFile;
import io.dispatchery.core.code.CodeMessage.Listing;
import io.dispatchery.core.code.CodeMessage.Read;
import io.dispatchery.core.code.CodeMessage.Resource;
import io.dispatchery.core.code.CodeMessage.Root;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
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

    List<ListedFile> list(Resource resource) {
        return ((Listing) ask(new ListFiles(resource), resource.root().location())).files();
    }

    /** The target appears whole, with the listed content, or not at all. */
    void download(Root root, ListedFile file, File target) throws IOException {
        Path directory = Files.createDirectories(target.toPath().getParent());
        Path draft = Files.createTempFile(directory, ".", ".part");
        try {
            Resource resource = new Resource(root, file.path());
            try (HashingOutputStream out =
                    new HashingOutputStream(Hashing.sha256(), new FileOutputStream(draft.toFile()))) {
                for (long offset = 0; offset < file.size(); offset += CodeMessage.CHUNK_BYTES) {
                    out.write(((Chunk) ask(new Read(resource, offset), root.location())).bytes());
                }
                if (!out.hash().toString().equals(file.hash())) {
                    throw ServedRoot.changed(new File(root.location(), file.path()).getPath());
                }
            }
            Files.move(draft, target.toPath(), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Fails with no {@link LinkageError}, which the JVM would remember and throw at every later use of the class. */
    CodeMessage ask(CodeMessage request, String subject) {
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
        // The task's loader is the one that waits for this connection.
        DaemonThreads.create("dispatchery-code-connect", CodeClient.class.getClassLoader(), connect)
                .start();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // If connecting fails, there is nothing to close.
    public synchronized void close() {
        closed = true;
        if (connection != null) {
            connection.thenAccept(peer -> peer.disconnect("the executor stops"));
        }
    }
}
