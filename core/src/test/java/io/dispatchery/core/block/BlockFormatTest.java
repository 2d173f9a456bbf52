package io.dispatchery.core.block;

import static io.dispatchery.core.block.BlockFormat.CHUNK_BYTES;
import static io.dispatchery.core.block.BlockFormat.HEADER_BYTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.core.block.BlockSettings.Compression;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BlockFormatTest implements ReadObserver {
    private static final BlockId ID = new BlockId(3, 11);

    private final ArrayStore store = new ArrayStore();
    private final List<LostInput> lost = new ArrayList<>();
    private final Random random = new Random(1);
    private long bytesRead;

    @ParameterizedTest
    @EnumSource
    void segmentsReadBackAtEverySizeAroundAChunk(Compression compression) throws IOException {
        Map<Integer, byte[]> segments = new TreeMap<>();
        for (int size : new int[] {1, 511, 512, 4088, 4089, CHUNK_BYTES - 1, CHUNK_BYTES, CHUNK_BYTES + 1, 300_000}) {
            segments.put(size, text(size));
            segments.put(Integer.MAX_VALUE - size + 1, noise(size));
        }
        BlockOutput output = write(segments, compression);

        for (Map.Entry<Integer, byte[]> segment : segments.entrySet()) {
            assertThat(read(segment.getKey()).readAllBytes()).isEqualTo(segment.getValue());
        }
        assertThat(bytesRead).isEqualTo(output.size());
        assertThat(read(0).read()).isEqualTo(-1);
        assertThat(read(2).read()).isEqualTo(-1);
    }

    @Test
    void outputWithNoBytesMakesNoBlock() throws IOException {
        BlockOutput output = output(Compression.AUTO);
        output.segment(4).write(new byte[0]);

        assertThat(output.commit()).isFalse();
        assertThat(store.blocks).isEmpty();
    }

    @Test
    void onlyWhatShrinksIsCompressed() throws IOException {
        write(Map.of(0, new byte[500_000]), Compression.ON);
        assertThat(store.blocks.get(ID).length).isLessThan(5_000);

        write(Map.of(0, noise(500_000)), Compression.ON);
        assertThat(store.blocks.get(ID).length).isBetween(500_000, 500_100);
    }

    @Test
    void checksumFollowsContentAndSegmentsAlone() throws IOException {
        byte[] content = text(200_000);
        long checksum = write(Map.of(1, content), Compression.OFF).checksum();

        BlockOutput bytewise = new BlockOutput(new BlockId(9, 9), catalog(), Compression.ON);
        bytewise.segment(0);
        OutputStream out = bytewise.segment(1);
        for (byte value : content) {
            out.write(value);
        }
        bytewise.commit();
        assertThat(bytewise.checksum()).isEqualTo(checksum);

        assertThat(write(Map.of(2, content), Compression.OFF).checksum()).isNotEqualTo(checksum);
        content[5]++;
        assertThat(write(Map.of(1, content), Compression.OFF).checksum()).isNotEqualTo(checksum);
    }

    @Test
    void endedSegmentTakesNoMoreBytes() throws IOException {
        BlockOutput output = output(Compression.AUTO);
        OutputStream first = output.segment(1);
        output.segment(2);

        assertThatThrownBy(() -> first.write(1)).hasMessageContaining("segment 1 ended");
        assertThatThrownBy(() -> output.segment(2)).hasMessageContaining("must rise");
    }

    @Test
    void caughtWriteFailureCannotBeCommitted() throws IOException {
        BlockOutput output = output(Compression.OFF);
        OutputStream out = output.segment(0);
        store.full = true;
        assertThatThrownBy(() -> out.write(noise(200_000))).hasMessage("the disk is full");
        store.full = false;

        assertThatThrownBy(output::commit).hasMessage("the disk is full");
        assertThat(store.blocks).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"ON", "OFF"})
    void noChangedByteAndNoCutYieldsWrongOrShortData(Compression compression) throws IOException {
        Map<Integer, byte[]> segments = new TreeMap<>(Map.of(0, text(20), 3, text(700), 900, noise(30)));
        write(segments, compression);
        byte[] sound = store.blocks.get(ID);
        int unharmed = 0;

        for (int at = 0; at < sound.length; at++) {
            byte[] changed = sound.clone();
            changed[at] = (byte) (changed[at] ^ (1 + random.nextInt(255)));
            unharmed += survives(segments, changed) ? 1 : 0;
            assertThat(survives(segments, Arrays.copyOf(sound, at))).isFalse();
        }
        // LZ4 can spell one content in several ways.
        assertThat(unharmed).isLessThanOrEqualTo(compression == Compression.ON ? 5 : 0);
    }

    @Test
    void randomDamageToALargeBlockIsFound() throws IOException {
        Map<Integer, byte[]> segments = new TreeMap<>(Map.of(0, text(150_000), 1, noise(70_000)));
        write(segments, Compression.ON);
        byte[] sound = store.blocks.get(ID);

        for (int round = 0; round < 300; round++) {
            byte[] changed = sound.clone();
            byte[] patch = random.nextBoolean() ? noise(16 + random.nextInt(200)) : new byte[64];
            System.arraycopy(patch, 0, changed, random.nextInt(sound.length - patch.length), patch.length);
            assertThat(survives(segments, changed)).isFalse();
        }
    }

    @Test
    void soundChunksInTheWrongPlaceAreFound() throws IOException {
        Map<Integer, byte[]> segments = Map.of(0, noise(2 * CHUNK_BYTES));
        write(segments, Compression.OFF);
        byte[] sound = store.blocks.get(ID);
        byte[] doubled = sound.clone();
        System.arraycopy(sound, 0, doubled, HEADER_BYTES + CHUNK_BYTES, HEADER_BYTES + CHUNK_BYTES);
        assertThat(survives(segments, doubled)).isFalse();

        BlockId other = new BlockId(ID.stageId(), 12);
        BlockOutput output = new BlockOutput(other, catalog(), Compression.OFF);
        output.segment(0).write(noise(2 * CHUNK_BYTES));
        output.commit();
        assertThat(survives(segments, store.blocks.get(other))).isFalse();
    }

    /** Whatever is read must be right, and a read that stops early must throw, again and again, after one report. */
    private boolean survives(Map<Integer, byte[]> segments, byte[] stored) {
        store.blocks.put(ID, stored);
        boolean whole = true;
        for (Map.Entry<Integer, byte[]> segment : segments.entrySet()) {
            lost.clear();
            InputStream in = read(segment.getKey());
            ByteArrayOutputStream seen = new ByteArrayOutputStream();
            try {
                in.transferTo(seen);
                assertThat(Arrays.equals(seen.toByteArray(), segment.getValue()))
                        .isTrue();
            } catch (IOException e) {
                whole = false;
                assertThat(Arrays.mismatch(seen.toByteArray(), segment.getValue()))
                        .isEqualTo(seen.size());
                assertThatThrownBy(in::read).isInstanceOf(IOException.class);
                assertThat(lost).extracting(LostInput::attemptId).containsExactly(ID.attemptId());
            }
        }
        return whole;
    }

    private Catalog catalog() {
        return new Catalog(store, true, Runnable::run, 1 << 30);
    }

    private BlockOutput output(Compression compression) {
        return new BlockOutput(ID, catalog(), compression);
    }

    private BlockOutput write(Map<Integer, byte[]> segments, Compression compression) throws IOException {
        try (BlockOutput output = output(compression)) {
            for (Map.Entry<Integer, byte[]> segment : segments.entrySet()) {
                output.segment(segment.getKey()).write(segment.getValue());
            }
            assertThat(output.commit()).isTrue();
            return output;
        }
    }

    private InputStream read(int segment) {
        Locations locations =
                new Locations(ID.stageId(), 0, List.of(), new int[] {Locations.SHARED}, new long[] {ID.attemptId()});
        LocalSource source = new LocalSource(catalog(), ID.stageId(), segment);
        return new JoinedInput(locations, 0, 1, segment, source, new RemoteSource[0], this);
    }

    private byte[] noise(int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return bytes;
    }

    private byte[] text(int size) {
        byte[] bytes = noise(size);
        for (int i = 0; i < size; i++) {
            if (i % 32 >= 8) {
                bytes[i] = (byte) ('a' + i % 32);
            }
        }
        return bytes;
    }

    @Override
    public void bytesRead(long bytes) {
        bytesRead += bytes;
    }

    @Override
    public void waited(long nanos) {
        throw new AssertionError("a local read waits for nobody");
    }

    @Override
    public void lost(LostInput input) {
        lost.add(input);
    }
}
