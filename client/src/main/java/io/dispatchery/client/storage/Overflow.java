package io.dispatchery.client.storage;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Records that wait on the scratch disk for their directory's turn. They are dealt by directory into a few buckets, and
 * what is added while one bucket is replayed is dealt into new ones. The records of a directory keep their order.
 */
final class Overflow<T> implements Closeable {
    private static final int BUCKET_BITS = 4;

    private final TaskContext context;
    private final Serializer.Codec codec;
    private final ByteSink encoded = new ByteSink();
    private final Map<Integer, Bucket> filling = new HashMap<>();
    private final Deque<Bucket> waiting = new ArrayDeque<>();
    private long round;

    /** Takes the records of a bucket. */
    interface Replay<T> {
        void accept(String directory, T record) throws IOException;
    }

    private static final class Bucket {
        final Path file;

        @Nullable
        DataOutputStream stream;

        long records;

        Bucket(Path file) throws IOException {
            this.file = file;
            this.stream = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
        }

        void seal() throws IOException {
            DataOutputStream open = stream;
            stream = null;
            if (open != null) {
                open.close();
            }
        }
    }

    Overflow(TaskContext context) {
        this.context = context;
        this.codec = context.serializer().codec();
        context.onCompletion(this);
    }

    void add(String directory, T record) throws IOException {
        long hash = round;
        for (int i = 0; i < directory.length(); i++) {
            hash = (Long.rotateLeft(hash, 23) ^ directory.charAt(i)) * 0x9E3779B97F4A7C15L;
        }
        int index = (int) (hash >>> (Long.SIZE - BUCKET_BITS));
        Bucket bucket = filling.get(index);
        if (bucket == null) {
            bucket = new Bucket(Files.createTempFile(context.scratchDirectory(), "keys", ""));
            filling.put(index, bucket);
        }
        encoded.truncate(0);
        encoded.writeString(directory);
        codec.write(record, encoded);
        DataOutputStream stream = requireNonNull(bucket.stream);
        stream.writeInt(encoded.size());
        stream.write(encoded.array(), 0, encoded.size());
        bucket.records++;
    }

    /** Replays one bucket, or returns false if none is left. */
    @SuppressWarnings({"unchecked", "NullAway"}) // The bytes were written from a T, which may be null.
    boolean replayNext(Replay<T> replay) throws IOException {
        for (Bucket bucket : filling.values()) {
            bucket.seal();
            waiting.push(bucket);
        }
        filling.clear();
        round++;
        Bucket next = waiting.poll();
        if (next == null) {
            return false;
        }
        try (DataInputStream stream = new DataInputStream(new BufferedInputStream(Files.newInputStream(next.file)))) {
            for (long left = next.records; left > 0; left--) {
                context.checkKilled();
                byte[] bytes = new byte[stream.readInt()];
                stream.readFully(bytes);
                ByteSource source = new ByteSource(bytes);
                replay.accept(source.readString(), (T) codec.read(source));
            }
        }
        Files.delete(next.file);
        return true;
    }

    @Override
    public void close() throws IOException {
        codec.close();
        for (Bucket bucket : filling.values()) {
            bucket.seal();
        }
    }
}
