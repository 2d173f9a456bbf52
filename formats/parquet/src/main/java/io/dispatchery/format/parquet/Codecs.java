package io.dispatchery.format.parquet;

import io.airlift.compress.Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyCompressor;
import io.airlift.compress.zstd.ZstdCompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import io.dispatchery.format.record.BadValueException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** Compresses pages and expands them, for one reader or writer. Parquet's own codecs would need Hadoop. */
final class Codecs {
    private @Nullable ZstdDecompressor zstd;
    private byte[] input = new byte[0];

    /** A buffer for a compressed page, which all the columns of a reader share. */
    byte[] inputBuffer(int size) {
        input = input.length >= size ? input : new byte[size];
        return input;
    }

    /** Expands a part of the input buffer to exactly this many bytes of the output. */
    void expand(CompressionCodec codec, int from, int length, byte[] output, int at, int size) throws IOException {
        int made = switch (codec) {
            case SNAPPY -> {
                // The native code writes as many bytes as the input says, whatever room there is.
                int said = Snappy.uncompressedLength(input, from, length);
                yield said == size ? Snappy.uncompress(input, from, length, output, at) : said;
            }
            case LZ4_RAW -> new Lz4Decompressor().decompress(input, from, length, output, at, size);
            case ZSTD -> zstd().decompress(input, from, length, output, at, size);
            case GZIP -> {
                try (InputStream gzip = new GZIPInputStream(new ByteArrayInputStream(input, from, length))) {
                    yield gzip.readNBytes(output, at, size) + (gzip.read() < 0 ? 0 : 1);
                }
            }
            default ->
                throw new BadValueException("it is compressed with " + codec
                        + ", which is not read; write the file with Snappy, zstd, gzip or LZ4_RAW");
        };
        if (made != size) {
            throw new IOException("a page has " + made + " bytes where its header says " + size);
        }
    }

    private ZstdDecompressor zstd() {
        if (zstd == null) {
            zstd = new ZstdDecompressor();
        }
        return zstd;
    }

    static BytesInputCompressor compressor(ParquetWriteOptions.Codec codec) {
        return switch (codec) {
            case NONE -> new PageCompressor(CompressionCodecName.UNCOMPRESSED, null);
            case GZIP -> new PageCompressor(CompressionCodecName.GZIP, null);
            case SNAPPY -> new PageCompressor(CompressionCodecName.SNAPPY, new SnappyCompressor());
            case ZSTD -> new PageCompressor(CompressionCodecName.ZSTD, new ZstdCompressor());
        };
    }

    private record PageCompressor(
            CompressionCodecName name, @Nullable Compressor blocks) implements BytesInputCompressor {
        @Override
        public BytesInput compress(BytesInput page) throws IOException {
            if (name == CompressionCodecName.UNCOMPRESSED) {
                return page;
            }
            ByteArrayOutputStream bytes = new ByteArrayOutputStream((int) page.size());
            if (blocks == null) {
                try (OutputStream gzip = new GZIPOutputStream(bytes)) {
                    page.writeAllTo(gzip);
                }
                return BytesInput.from(bytes);
            }
            page.writeAllTo(bytes);
            byte[] output = new byte[blocks.maxCompressedLength(bytes.size())];
            return BytesInput.from(
                    output, 0, blocks.compress(bytes.toByteArray(), 0, bytes.size(), output, 0, output.length));
        }

        @Override
        public CompressionCodecName getCodecName() {
            return name;
        }

        @Override
        public void release() {}
    }
}
