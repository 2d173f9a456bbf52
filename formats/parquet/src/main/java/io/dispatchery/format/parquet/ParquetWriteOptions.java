package io.dispatchery.format.parquet;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;

/** How a Parquet sink writes. Immutable. */
public final class ParquetWriteOptions implements Serializable {
    private static final long serialVersionUID = 1;

    /** What compresses each page. */
    public enum Codec {
        NONE,
        SNAPPY,
        GZIP,
        ZSTD
    }

    final Codec codec;
    final int precision;
    final int scale;
    final boolean nanoseconds;
    final long rowGroupBytes;

    private ParquetWriteOptions(Codec codec, int precision, int scale, boolean nanoseconds, long rowGroupBytes) {
        this.codec = requireNonNull(codec);
        this.precision = precision;
        this.scale = scale;
        this.nanoseconds = nanoseconds;
        this.rowGroupBytes = rowGroupBytes;
    }

    /** Snappy, decimals of 38 digits with 18 after the point, microseconds, and row groups of 8 MiB. */
    public static ParquetWriteOptions defaults() {
        return new ParquetWriteOptions(Codec.SNAPPY, Schemas.MAX_PRECISION, 18, false, 8 << 20);
    }

    public ParquetWriteOptions codec(Codec codec) {
        return new ParquetWriteOptions(codec, precision, scale, nanoseconds, rowGroupBytes);
    }

    /** The digits of every {@code BigDecimal} column: how many in all, up to 38, and how many follow the point. */
    public ParquetWriteOptions decimals(int precision, int scale) {
        if (precision < 1 || precision > Schemas.MAX_PRECISION || scale < 0 || scale > precision) {
            throw new IllegalArgumentException("a decimal has from 1 to " + Schemas.MAX_PRECISION
                    + " digits, and at most as many after the point; not " + precision + " and " + scale);
        }
        return new ParquetWriteOptions(codec, precision, scale, nanoseconds, rowGroupBytes);
    }

    /** Keeps times to the nanosecond. Timestamps must then lie between the years 1678 and 2261. */
    public ParquetWriteOptions nanoseconds() {
        return new ParquetWriteOptions(codec, precision, scale, true, rowGroupBytes);
    }

    /** About how large a row group grows. Each open file holds one in memory, and a split is at least one. */
    public ParquetWriteOptions rowGroupBytes(long bytes) {
        if (bytes < 1 || bytes > 1 << 30) {
            throw new IllegalArgumentException("a row group has from 1 byte to 1 GiB, not " + bytes + " bytes");
        }
        return new ParquetWriteOptions(codec, precision, scale, nanoseconds, bytes);
    }
}
