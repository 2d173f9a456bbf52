package io.dispatchery.core.code;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.plugin.DaemonThreads;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.core.code.CodeMessage.Chunk;
import io.dispatchery.core.code.CodeMessage.ListFiles;
import io.dispatchery.core.code.CodeMessage.ListedFile;
import io.dispatchery.core.code.CodeMessage.Listing;
import io.dispatchery.core.code.CodeMessage.Read;
import io.dispatchery.core.code.CodeMessage.Resource;
import io.dispatchery.core.code.CodeMessage.Root;
import io.dispatchery.core.rpc.PooledConnection;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/**
 * Asks the {@link CodeEndpoint}. No wait here can be interrupted: a class is loaded for all tasks, so killing the one
 * that happened to need it first must not make it fail.
 */
final class CodeClient implements AutoCloseable {
    /** How many chunks of a file are asked for at once, so that each does not cost a round trip. */
    private static final int CHUNKS_AHEAD = 4;

    private final PooledConnection connection;
    private final Duration timeout;
    private boolean closed;

    CodeClient(Supplier<RpcPeer> driver, Settings settings) {
        this.connection =
                new PooledConnection(() -> CompletableFuture.supplyAsync(driver, CodeClient::runOnOwnThread), settings);
        this.timeout = settings.get(CodeSettings.TIMEOUT);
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
                Queue<CompletableFuture<CodeMessage>> coming = new ArrayDeque<>();
                for (long offset = 0; offset < file.size() || !coming.isEmpty(); ) {
                    if (offset < file.size() && coming.size() < CHUNKS_AHEAD) {
                        coming.add(send(new Read(resource, offset)));
                        offset += CodeMessage.CHUNK_BYTES;
                    } else {
                        out.write(((Chunk) await(coming.remove(), root.location())).bytes());
                    }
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
        return await(send(request), subject);
    }

    /** Never blocks. */
    CompletableFuture<CodeMessage> send(CodeMessage request) {
        return connection()
                .thenCompose(peer -> peer.endpoint(CodeEndpoint.NAME, new CodeMessage.Codec())
                        .ask(request, timeout));
    }

    private static CodeMessage await(CompletableFuture<CodeMessage> answer, String subject) {
        try {
            return answer.join();
        } catch (CompletionException e) {
            throw new DispatcheryException("cannot get " + subject + " from the driver: " + e.getCause(), e.getCause());
        }
    }

    private synchronized CompletableFuture<RpcPeer> connection() {
        return closed
                ? CompletableFuture.failedFuture(new DispatcheryException("this executor has stopped"))
                : connection.get();
    }

    private static void runOnOwnThread(Runnable connect) {
        // The task's loader is the one that waits for this connection.
        DaemonThreads.create("dispatchery-code-connect", CodeClient.class.getClassLoader(), connect)
                .start();
    }

    @Override
    public synchronized void close() {
        closed = true;
        connection.disconnect("the executor stops");
    }
}
