package io.dispatchery.tests.blocks;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.block.BlockStore;
import io.dispatchery.api.memory.MemoryAccount;
import io.dispatchery.api.memory.MemoryConsumer;
import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.core.block.BlockManager;
import io.dispatchery.core.block.BlockOutput;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.host.Threads;
import io.dispatchery.core.memory.MemoryPool;
import io.dispatchery.core.memory.MemorySettings;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.rpc.Secret;
import io.dispatchery.core.store.MemoryStoreProvider;
import io.dispatchery.core.store.SharedStoreProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** The part of an executor that keeps blocks, with a count of what it sends to its readers. */
final class BlockHost implements BlockStore.Context, AutoCloseable {
    private static final long HEAP = 1 << 30;
    private static final Secret SECRET = Secret.of("shared by the hosts of one test");

    final AtomicInteger connections = new AtomicInteger();
    final AtomicInteger framesSent = new AtomicInteger();
    final AtomicLong bytesSent = new AtomicLong();
    final BlockManager blocks;
    final Holder holder;
    volatile Predicate<byte[]> passes = frame -> true;

    /** This many of the first connections are silent, as if a NAT had forgotten them. */
    volatile int forgotten;

    private final Settings settings;
    private final Path directory;
    private final RpcNode rpc;
    private final Threads threads = new Threads("blocks", classLoader());

    BlockHost(String id, Transport.Provider transport, Path directory, Map<String, String> settings)
            throws IOException {
        this.settings = Settings.of(settings);
        this.directory = directory;
        rpc = new RpcNode(new TamperingTransport(transport.create(this), this::newFilter), SECRET, this.settings);
        holder = new Holder(id, rpc.listen("127.0.0.1", 0).toString());
        BlockStore.Provider store =
                settings.containsKey("store.dir") ? new SharedStoreProvider() : new MemoryStoreProvider();
        blocks = new BlockManager(
                id, store.create(this), store.isShared(), rpc, rpc::self, threads, this.settings, HEAP);
    }

    private Predicate<byte[]> newFilter() {
        int number = connections.incrementAndGet();
        return frame -> {
            framesSent.incrementAndGet();
            bytesSent.addAndGet(frame.length);
            return number > forgotten && passes.test(frame);
        };
    }

    /** Writes a block with these segments, from 0 on, and says whether there is one. */
    boolean put(BlockId id, byte[]... segments) throws IOException {
        try (BlockOutput output = blocks.create(id)) {
            for (int i = 0; i < segments.length; i++) {
                output.segment(i).write(segments[i]);
            }
            return output.commit();
        }
    }

    @Override
    public MemoryAccount memory(MemoryConsumer consumer) {
        return new MemoryPool(MemorySettings.capacity(settings, HEAP)).forStore(consumer);
    }

    @Override
    public String applicationId() {
        return "test";
    }

    @Override
    public Settings settings() {
        return settings;
    }

    @Override
    public ClassLoader classLoader() {
        return getClass().getClassLoader();
    }

    @Override
    public Path scratchDirectory() {
        return directory;
    }

    @Override
    public void close() {
        rpc.close();
        blocks.close();
        threads.close();
    }
}
