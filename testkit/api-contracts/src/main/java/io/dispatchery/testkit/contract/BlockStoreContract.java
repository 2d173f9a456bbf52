package io.dispatchery.testkit.contract;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.api.block.BlockStore;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Checks a {@link BlockStore}, both with memory to spare and with none. The test of a block longer than 2 GiB is tagged
 * {@code large}.
 */
public abstract class BlockStoreContract extends Contract {
    private static final long PLENTY = 1L << 30;
    private static final long[] MEMORIES = {PLENTY, 0};
    private static final int SIZE = 700_001;

    private final List<BlockStore> stores = new ArrayList<>();
    private @Nullable TestContext application;
    private long attempts;

    protected BlockStoreContract() {
        super(BlockStore.class);
    }

    protected abstract BlockStore.Provider provider();

    /** The store's settings. Files that it keeps under this directory, or its scratch directory, are checked too. */
    protected Map<String, String> settings(Path directory) {
        return Map.of();
    }

    @BeforeEach
    final void startApplication(@TempDir Path directory) throws IOException {
        application = TestContext.of(directory, settings(Files.createDirectory(directory.resolve("store"))));
    }

    @AfterEach
    final void endApplication() throws IOException {
        stores.forEach(BlockStore::close);
        provider().cleanUp(application());
    }

    @Test
    @Rule(1)
    final void blocksOfEverySizeReadBackFromAnyPosition() throws IOException {
        for (long memory : MEMORIES) {
            BlockStore store = store(host(memory));
            for (int size : new int[] {0, 1, 4096, 65_537, SIZE}) {
                byte[] content = content(size);
                assertReadsBack(content, store.open(put(store, content)), size);
            }
        }
    }

    @Test
    @Rule(1)
    final void manyThreadsReadOneBlockWhileItIsSpilled() throws Exception {
        StoreHost host = host(PLENTY);
        BlockStore store = store(host);
        byte[] content = content(SIZE);
        BlockStore.Block block = store.open(put(store, content));
        ExecutorService threads = Executors.newFixedThreadPool(4);
        try {
            List<Future<?>> readers = new ArrayList<>();
            for (int i = 0; i < 8; i++) {
                int seed = i;
                readers.add(threads.submit(() -> {
                    assertReadsBack(content, block, seed);
                    return null;
                }));
            }
            host.askToSpill();
            for (Future<?> reader : readers) {
                reader.get();
            }
        } finally {
            threads.shutdownNow();
        }
        assertReadsBack(content, block, 0);
    }

    @Test
    @Rule(1)
    @Tag("large")
    final void blockMayBeLongerThanTwoGibibytes() throws IOException {
        BlockStore store = store(host(1 << 24));
        BlockId id = nextId();
        ByteBuffer page = ByteBuffer.allocate(1 << 20);
        try (BlockStore.Writer writer = store.create(id)) {
            for (int i = 0; i < 2100; i++) {
                writer.write(page.putInt(0, i).array(), 0, page.capacity());
            }
            writer.commit();
        }
        BlockStore.Block block = store.open(id);
        assertEquals(2100L << 20, block.size());
        for (int i : new int[] {1, 2047, 2048, 2099}) {
            block.read((long) i << 20, page.array(), 0, page.capacity());
            assertEquals(i, page.getInt(0), "the number of the mebibyte");
        }
    }

    @Test
    @Rule(2)
    final void blockIsUnseenUntilItsCommitAndGoneWithoutOne() throws IOException {
        for (long memory : MEMORIES) {
            StoreHost host = host(memory);
            BlockStore store = store(host);
            BlockId id = nextId();
            long before = footprint(host);
            try (BlockStore.Writer writer = store.create(id)) {
                writer.write(content(SIZE), 0, SIZE);
                assertMissing(store, id);
            }
            assertMissing(store, id);
            assertEquals(before, footprint(host), "bytes in memory and on disk");
        }
    }

    @Test
    @Rule(3)
    final void missingBytesThrow() throws IOException {
        for (long memory : MEMORIES) {
            BlockStore store = store(host(memory));
            assertMissing(store, nextId());
            BlockStore.Block block = store.open(put(store, content(100)));
            assertThrows(IOException.class, () -> block.read(90, new byte[11], 0, 11), "a read past the end");
        }
    }

    @Test
    @Rule(3)
    final void cutFileNeverReadsAsAShortBlock() throws IOException {
        BlockStore store = store(host(0));
        byte[] content = content(SIZE);
        for (int kept : new int[] {SIZE / 2, 0}) {
            BlockId id = put(store, content);
            BlockStore.Block opened = store.open(id);
            for (Path file : files()) {
                try (RandomAccessFile cut = new RandomAccessFile(file.toFile(), "rw")) {
                    cut.setLength(Math.min(kept, cut.length()));
                }
            }
            mayFail(() -> assertArrayEquals(content, readAll(opened)));
            mayFail(() -> assertArrayEquals(content, readAll(store.open(id))));
        }
    }

    @Test
    @Rule(4)
    final void removeFreesThatBlockAlone() throws IOException {
        for (long memory : MEMORIES) {
            StoreHost host = host(memory);
            BlockStore store = store(host);
            BlockId kept = put(store, content(10));
            long before = footprint(host);
            BlockId removed = put(store, content(SIZE));
            store.remove(removed);
            store.remove(removed);
            store.remove(nextId());
            assertMissing(store, removed);
            assertEquals(before, footprint(host), "bytes in memory and on disk");
            assertArrayEquals(content(10), readAll(store.open(kept)));
        }
    }

    @Test
    @Rule(5)
    final void heapGrowsByNoMoreThanIsReserved() throws IOException {
        StoreHost host = host(8 << 20);
        BlockStore store = store(host);
        byte[] content = content(1 << 20);
        long before = usedHeap();
        List<BlockId> ids = new ArrayList<>();
        for (int i = 0; i < 64; i++) {
            ids.add(put(store, content));
        }
        long unreserved = usedHeap() - before - host.reserved();
        assertTrue(unreserved < 32 << 20, "64 MiB of blocks took " + unreserved + " bytes that were not reserved");
        for (BlockId id : ids) {
            assertArrayEquals(content, readAll(store.open(id)));
        }
    }

    @Test
    @Rule(5)
    final void blockSurvivesASpillWhileItIsWritten() throws IOException {
        StoreHost host = host(PLENTY);
        BlockStore store = store(host);
        BlockId id = nextId();
        byte[] content = content(SIZE);
        try (BlockStore.Writer writer = store.create(id)) {
            writer.write(content, 0, 1000);
            host.askToSpill();
            writer.write(content, 1000, SIZE - 1000);
            writer.commit();
        }
        assertArrayEquals(content, readAll(store.open(id)));
    }

    @Test
    @Rule(6)
    final void interruptHarmsNoOtherWork() throws IOException {
        for (long memory : MEMORIES) {
            BlockStore store = store(host(memory));
            byte[] content = content(SIZE);
            BlockId id = put(store, content);
            BlockStore.Block block = store.open(id);
            whileInterrupted(() -> readAll(block));
            whileInterrupted(() -> put(store, content));
            assertArrayEquals(content, readAll(block));
            assertArrayEquals(content, readAll(store.open(id)));
            assertArrayEquals(content, readAll(store.open(put(store, content))));
        }
    }

    @Test
    @Rule(7)
    final void blocksOutliveTheirStoreOnlyIfItIsShared() throws IOException {
        for (long memory : MEMORIES) {
            StoreHost host = host(memory);
            BlockStore first = store(host);
            byte[] content = content(SIZE);
            BlockId id = put(first, content);
            put(first, content);
            stores.remove(first);
            first.close();
            if (provider().isShared()) {
                BlockStore second = store(host(memory));
                BlockStore third = store(host(memory));
                assertArrayEquals(content, readAll(second.open(id)));
                third.remove(id);
                assertMissing(second, id);
                stores.forEach(BlockStore::close);
                stores.clear();
                provider().cleanUp(application());
            }
            assertEquals(0, footprint(host), "bytes in memory and on disk");
        }
    }

    private TestContext application() {
        return requireNonNull(application);
    }

    private StoreHost host(long memory) throws IOException {
        Path scratch = Files.createTempDirectory(application().scratchDirectory(), "executor");
        return new StoreHost(application(), scratch, memory);
    }

    private BlockStore store(StoreHost host) throws IOException {
        BlockStore store = provider().create(host);
        stores.add(store);
        return store;
    }

    private BlockId nextId() {
        return new BlockId(7, attempts++);
    }

    /** Writes in uneven steps from one buffer, which is then overwritten, as core does. */
    private BlockId put(BlockStore store, byte[] content) throws IOException {
        BlockId id = nextId();
        Random random = new Random(content.length);
        byte[] buffer = new byte[100_003];
        try (BlockStore.Writer writer = store.create(id)) {
            for (int at = 0; at < content.length; ) {
                int length = Math.min(content.length - at, random.nextInt(100_000));
                System.arraycopy(content, at, buffer, 3, length);
                writer.write(buffer, 3, length);
                Arrays.fill(buffer, (byte) 0);
                at += length;
            }
            writer.commit();
        }
        return id;
    }

    private long footprint(StoreHost host) throws IOException {
        long bytes = host.reserved();
        for (Path file : files()) {
            bytes += Files.size(file);
        }
        return bytes;
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> paths = Files.walk(application().scratchDirectory())) {
            return paths.filter(Files::isRegularFile).toList();
        }
    }

    private static byte[] content(int size) {
        byte[] content = new byte[size];
        new Random(size).nextBytes(content);
        return content;
    }

    private static byte[] readAll(BlockStore.Block block) throws IOException {
        byte[] bytes = new byte[Math.toIntExact(block.size())];
        block.read(0, bytes, 0, bytes.length);
        return bytes;
    }

    private static void assertReadsBack(byte[] content, BlockStore.Block block, int seed) throws IOException {
        assertArrayEquals(content, readAll(block));
        Random random = new Random(seed);
        for (int i = 0; i < 50; i++) {
            int from = random.nextInt(content.length + 1);
            int length = random.nextInt(Math.min(200_000, content.length - from) + 1);
            byte[] target = new byte[5 + length];
            block.read(from, target, 5, length);
            assertTrue(Arrays.equals(content, from, from + length, target, 5, 5 + length), "the bytes at " + from);
        }
    }

    private static void assertMissing(BlockStore store, BlockId id) {
        assertThrows(IOException.class, () -> readAll(store.open(id)), "reading a block that is not there");
    }

    private static long usedHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    private static void whileInterrupted(Work work) {
        Thread.currentThread().interrupt();
        try {
            mayFail(work);
        } finally {
            Thread.interrupted();
        }
    }

    @SuppressWarnings("EmptyCatch") // The rules allow this failure.
    private static void mayFail(Work work) {
        try {
            work.run();
        } catch (IOException allowed) {
        }
    }

    private interface Work {
        void run() throws IOException;
    }
}
