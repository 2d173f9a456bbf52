package io.dispatchery.client.storage;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcEnv;
import io.dispatchery.api.rpc.RpcPeer;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether an executor's own copy of a local file has the content that the driver listed. Copies have different
 * times, so both sides compute a checksum. A file system that all machines share never comes to this.
 */
public final class FileCopies implements RpcEndpoint<String> {
    private static final String NAME = "file-copies";
    private static final Duration PATIENCE = Duration.ofHours(1);
    private static final int REMEMBERED = 1024;

    /** Stands for the checksum of a file that is no longer in the version asked for. */
    private static final String CHANGED = "";

    private static final Set<RpcEnv> SERVED = Collections.newSetFromMap(new WeakHashMap<>());

    /** Every split of a large file asks for the same checksum. */
    private static final Map<String, String> CHECKSUMS = new ConcurrentHashMap<>();

    private FileCopies() {}

    /** Lets the executors of this driver ask for checksums, from now on. */
    public static void serve(RpcEnv driver) {
        synchronized (SERVED) {
            if (SERVED.add(driver)) {
                driver.register(NAME, new FileCopies());
            }
        }
    }

    /** Whether this version of the copy has the content of the listed file, which the driver must still have. */
    static boolean match(RpcPeer driver, ListedFile listed, Path copy, Version version) throws IOException {
        Future<String> original = driver.endpoint(NAME, MessageCodec.text())
                .ask(key(listed.location().uri(), listed.version()), PATIENCE);
        try {
            // A file that was replaced is the usual case, and the driver sees that at once.
            return !original.get().equals(CHANGED)
                    && original.get().equals(checksum(key(copy.toUri().toString(), version)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        } catch (ExecutionException e) {
            throw new DispatcheryException(
                    "cannot compare " + listed.location().name() + " with the driver's copy: " + e.getCause(), e);
        }
    }

    @Override
    public MessageCodec<String> codec() {
        return MessageCodec.text();
    }

    @Override
    public void receiveAndReply(String key, RpcCall<String> call) throws IOException {
        call.reply(checksum(key));
    }

    private static String key(String uri, @Nullable Version version) {
        return uri + " " + version;
    }

    private static String checksum(String key) throws IOException {
        String known = CHECKSUMS.get(key);
        if (known != null) {
            return known;
        }
        String uri = key.substring(0, key.indexOf(' '));
        Path file = Path.of(URI.create(uri));
        if (!key.equals(key(uri, Version.of(file)))) {
            return CHANGED;
        }
        CRC32 first = new CRC32();
        CRC32C second = new CRC32C();
        try (InputStream content =
                new CheckedInputStream(new CheckedInputStream(Files.newInputStream(file), first), second)) {
            content.transferTo(OutputStream.nullOutputStream());
        }
        if (!key.equals(key(uri, Version.of(file)))) {
            return CHANGED;
        }
        if (CHECKSUMS.size() >= REMEMBERED) {
            CHECKSUMS.clear();
        }
        String checksum = first.getValue() + "-" + second.getValue();
        CHECKSUMS.put(key, checksum);
        return checksum;
    }
}
