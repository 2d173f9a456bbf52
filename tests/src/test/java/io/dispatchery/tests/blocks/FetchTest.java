package io.dispatchery.tests.blocks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.core.block.Holder;
import io.dispatchery.core.block.Locations;
import io.dispatchery.core.block.LostInput;
import io.dispatchery.core.block.ReadObserver;
import io.dispatchery.tests.support.Await;
import io.dispatchery.transport.local.LocalTransportProvider;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Block managers that read from each other over real RPC, with no driver. */
class FetchTest implements ReadObserver {
    private static final long STAGE = 5;
    private static final int BULK_FRAME = 100_000;

    private final LocalTransportProvider transport = new LocalTransportProvider();
    private final List<BlockHost> hosts = new ArrayList<>();
    private final List<LostInput> lost = new CopyOnWriteArrayList<>();
    private final Random random = new Random(1);

    @TempDir
    Path directory;

    @AfterEach
    void closeHosts() {
        hosts.forEach(BlockHost::close);
    }

    static IntStream seeds() {
        return IntStream.range(0, 20);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anyLayoutReadsInProducerOrder(int seed) throws IOException {
        random.setSeed(seed * 7919L);
        for (int i = 0; i < 3; i++) {
            host(Map.of(
                    "memory.managed", pick("1", "300k", "1g"),
                    "block.compression", pick("on", "off", "auto"),
                    "fetch.buffer", pick("1", "100k", "4m")));
        }
        int producers = 1 + random.nextInt(30);
        int[] holderOf = new int[producers];
        byte[][][] content = new byte[producers][3][];
        for (int p = 0; p < producers; p++) {
            // With the chunk's header, 4,088 and 2,040 bytes end exactly where the smallest reply does.
            Arrays.setAll(content[p], s -> bytes(pick(0, 0, 0, 1, 20, 2040, 4088, 65_536, random.nextInt(700_000))));
            int holder = random.nextInt(3);
            holderOf[p] = hosts.get(holder).put(new BlockId(STAGE, p), content[p]) ? holder : Locations.EMPTY;
        }

        for (int segment = 0; segment < 3; segment++) {
            int from = random.nextInt(producers / 4 + 1);
            int to = producers - random.nextInt(producers / 4 + 1);
            ByteArrayOutputStream expected = new ByteArrayOutputStream();
            for (int p = from; p < to; p++) {
                expected.write(content[p][segment]);
            }
            assertYields(
                    hosts.get(segment).blocks.read(locations(holderOf), from, to, segment, this),
                    expected.toByteArray());
        }
    }

    @Test
    void tenThousandProducersTakeAFewRequestsAndNoFile() throws IOException {
        BlockHost holder = host(Map.of());
        byte[] expected = new byte[10_000];
        random.nextBytes(expected);
        for (int p = 0; p < expected.length; p++) {
            holder.put(new BlockId(STAGE, p), new byte[] {expected[p]});
        }

        assertYields(read(host(Map.of()), new int[expected.length]), expected);
        assertThat(holder.framesSent.get()).isLessThan(10);
        assertThat(holder.scratchDirectory()).isEmptyDirectory();
    }

    @Test
    void readerThatStandsStillIsSentNoMoreThanItsBuffer() throws IOException {
        BlockHost holder = host(Map.of());
        for (int p = 0; p < 20; p++) {
            holder.put(new BlockId(STAGE, p), bytes(1 << 20));
        }

        try (InputStream in = read(host(Map.of()), new int[20])) {
            in.skipNBytes(5 << 20);
            assertThat(holder.bytesSent.get()).isBetween(5L << 20, 6L << 20);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void changedFrameIsFetchedAgainOnAFreshConnection(int whichFrame) throws IOException {
        BlockHost holder = host(Map.of());
        byte[] content = bytes(2 << 20);
        holder.put(new BlockId(STAGE, 0), content);
        AtomicInteger bulkFrames = new AtomicInteger();
        holder.passes = frame -> {
            if (frame.length > BULK_FRAME && bulkFrames.incrementAndGet() == whichFrame) {
                frame[BULK_FRAME]++;
            }
            return true;
        };

        assertYields(read(host(Map.of()), 0), content);
        assertThat(holder.connections).hasValue(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void idleConnectionIsKeptIfItAnswersAndElseReplacedAtNoCostToTheFetch(int forgotten) throws Exception {
        BlockHost holder = host(Map.of());
        byte[] content = bytes(100);
        holder.put(new BlockId(STAGE, 0), content);
        BlockHost reader = host(Map.of("rpc.idle.check", "1ms", "fetch.tries", "1"));
        assertYields(read(reader, 0), content);
        long usedAt = System.nanoTime();
        Await.until(() -> System.nanoTime() - usedAt > 1_000_000, "the connection's idle time");

        holder.forgotten = forgotten;

        assertYields(read(reader, 0), content);
        assertThat(holder.connections).hasValue(1 + forgotten);
    }

    /** In the usual steps, less than a mebibyte would be ahead of the reader. */
    @Test
    void holderThatIsSlowToAnswerIsAskedForHalfTheBufferAtATime() throws Exception {
        BlockHost holder = host(Map.of("block.compression", "off", "memory.managed", "1"));
        holder.put(new BlockId(STAGE, 0), bytes(12 << 20));
        holder.passes = frame -> {
            LockSupport.parkNanos(30_000_000);
            return true;
        };

        try (InputStream in = read(host(Map.of()), 0)) {
            in.skipNBytes(6 << 20);
            Await.until(() -> holder.bytesSent.get() > 8 << 20, "a long reply");
            assertThat(holder.bytesSent.get()).isLessThan(11 << 20);
        }
    }

    @Test
    void silentHolderIsGivenUpAfterItsTries() throws IOException {
        BlockHost holder = host(Map.of());
        holder.put(new BlockId(STAGE, 0), bytes(2 << 20));
        holder.passes = frame -> false;

        assertThatThrownBy(read(host(Map.of("fetch.timeout", "100ms")), 0)::readAllBytes)
                .hasMessageContaining("executor 0 was not reached in 3 tries");
        assertThat(lost).extracting(LostInput::holderUnreachable).containsExactly(true);
    }

    @Test
    void anotherExecutorAtTheHoldersAddressIsNotBelieved() throws IOException {
        BlockHost successor = host(Map.of());
        successor.put(new BlockId(STAGE, 0), bytes(10));
        Locations stale = new Locations(
                STAGE, 0, List.of(new Holder("gone", successor.holder.address())), new int[1], new long[1]);

        assertThatThrownBy(host(Map.of()).blocks.read(stale, 0, 1, 0, this)::read)
                .hasMessageContaining("now belongs to executor 0");
        assertThat(lost).extracting(LostInput::holderUnreachable).containsExactly(true);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void missingBlockIsNamedExactly(boolean remote) throws IOException {
        BlockHost holder = host(Map.of());
        for (int p = 0; p < 3; p++) {
            holder.put(new BlockId(STAGE, p), bytes(10));
        }
        holder.blocks.remove(new BlockId(STAGE, 1));

        assertThatThrownBy(read(remote ? host(Map.of()) : holder, 0, 0, 0)::readAllBytes)
                .hasMessageContaining("partition 1 of stage 5");
        assertThat(lost).singleElement().satisfies(input -> {
            assertThat(input.attemptId()).isEqualTo(1);
            assertThat(input.holderUnreachable()).isFalse();
        });
    }

    @Test
    void holeInTheLocationsIsNotAnEmptyOutput() throws IOException {
        assertThatThrownBy(read(host(Map.of()), Locations.EMPTY, Locations.MISSING)::read)
                .isInstanceOf(IOException.class);
        assertThat(lost).extracting(LostInput::partition).containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void stageRemovedUnderAReaderIsNoEndOfData(boolean remote) throws IOException {
        BlockHost holder = host(Map.of());
        holder.put(new BlockId(STAGE, 0), bytes(3 << 20));
        InputStream in = read(remote ? host(Map.of()) : holder, 0);
        in.skipNBytes(10);
        holder.blocks.removeStage(STAGE);

        assertThatThrownBy(in::readAllBytes).isInstanceOf(IOException.class);
        assertThat(lost).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void closeOrInterruptWakesAReaderAndLosesNothing(boolean interrupt) throws Exception {
        BlockHost holder = host(Map.of());
        holder.put(new BlockId(STAGE, 0), bytes(1 << 20));
        holder.passes = frame -> frame.length < BULK_FRAME;
        InputStream in = read(host(Map.of("fetch.timeout", "1h")), 0);
        FutureTask<Integer> reading = new FutureTask<>(in::read);
        Thread reader = new Thread(reading);
        reader.start();
        while (reader.getState() != Thread.State.TIMED_WAITING) {
            Thread.onSpinWait();
        }

        if (interrupt) {
            reader.interrupt();
        } else {
            in.close();
        }
        assertThatThrownBy(reading::get)
                .hasCauseInstanceOf(interrupt ? InterruptedIOException.class : IOException.class);
        assertThat(lost).isEmpty();
    }

    @Test
    void copyOutlivesItsFirstHolder() throws IOException {
        BlockHost taker = host(Map.of());
        BlockHost draining = host(Map.of("memory.managed", "1"));
        byte[] content = bytes(1_500_000);
        draining.put(new BlockId(STAGE, 0), content, bytes(10));

        taker.blocks.copyFrom(draining.holder, new BlockId(STAGE, 0));
        assertThatThrownBy(() -> taker.blocks.copyFrom(draining.holder, new BlockId(STAGE, 1)))
                .hasMessageContaining("no longer has the block");
        draining.close();

        assertYields(read(host(Map.of()), 0), content);
    }

    @Test
    void sharedBlockOutlivesItsWriterAndIsRemovedByItsReader() throws IOException {
        Map<String, String> shared = Map.of("store.dir", directory.toString());
        byte[] content = bytes(200_000);
        try (BlockHost writer = host(shared)) {
            writer.put(new BlockId(STAGE, 0), content);
        }

        try (BlockHost reader = host(shared)) {
            assertYields(read(reader, Locations.SHARED), content);
            reader.blocks.removeStage(STAGE);
        }
        assertThat(directory.resolve("blocks-test")).isEmptyDirectory();
    }

    private BlockHost host(Map<String, String> settings) throws IOException {
        String id = Integer.toString(hosts.size());
        hosts.add(new BlockHost(id, transport, Files.createDirectory(directory.resolve(id)), settings));
        return hosts.get(hosts.size() - 1);
    }

    private Locations locations(int... holderOf) {
        List<Holder> holders = hosts.stream().map(host -> host.holder).toList();
        return new Locations(
                STAGE,
                0,
                holders,
                holderOf,
                LongStream.range(0, holderOf.length).toArray());
    }

    private InputStream read(BlockHost reader, int... holderOf) {
        return reader.blocks.read(locations(holderOf), 0, holderOf.length, 0, this);
    }

    private void assertYields(InputStream in, byte[] expected) throws IOException {
        try (in) {
            assertThat(Arrays.mismatch(in.readAllBytes(), expected)).isEqualTo(-1);
        }
        assertThat(lost).isEmpty();
    }

    /** Half of them compress. */
    private byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        if (random.nextBoolean()) {
            for (int at = 0; at < size; at += 100) {
                Arrays.fill(bytes, at, Math.min(size, at + 50), (byte) 1);
            }
        }
        return bytes;
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @Override
    public void bytesRead(long bytes) {}

    @Override
    public void waited(long nanos) {}

    @Override
    public void lost(LostInput input) {
        lost.add(input);
    }
}
