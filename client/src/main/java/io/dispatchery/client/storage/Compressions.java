package io.dispatchery.client.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.client.io.Compression;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** The compressions that a job has, and the signatures of those that it may lack. */
public record Compressions(List<Compression> installed) implements Serializable {
    /** How many of a file's first bytes tell what it is. */
    static final int HEAD_BYTES = 512;

    private static final String ADD_MODULE = "add the module io.dispatchery:dispatchery-format-compression";
    private static final String DECOMPRESS = "decompress it first, or add a Compression for it";
    private static final String UNPACK = "unpack it first";
    private static final int TAR_CHECKSUM = 148;
    private static final int TAR_CHECKSUM_END = 156;

    private static final List<Kind> KINDS = List.of(
            new Kind("compressed with bzip2", ".bz2", ADD_MODULE, "425a68??314159265359", "425a68??177245385090"),
            new Kind("compressed with xz", ".xz", ADD_MODULE, "fd377a585a00"),
            new Kind("compressed with zstd", ".zst", ADD_MODULE, "28b52ffd", "502a4d18"),
            new Kind("compressed with lz4", ".lz4", DECOMPRESS, "04224d18", "02214c18"),
            new Kind("compressed with snappy", ".snappy", DECOMPRESS, "ff060000734e61507059", "82534e4150505900"),
            new Kind("compressed with lzo", ".lzo", DECOMPRESS, "894c5a4f00"),
            new Kind("compressed with lzip", null, DECOMPRESS, "4c5a495001"),
            new Kind("compressed with lzma", ".lzma", DECOMPRESS),
            new Kind("compressed with deflate", ".deflate", DECOMPRESS),
            new Kind("compressed with compress", null, DECOMPRESS, "1f9d"),
            new Kind("compressed with gzip twice", null, DECOMPRESS, "1f8b08"),
            new Kind(
                    "a zip archive",
                    null,
                    UNPACK + ", or name the files in it through FileSystems.newFileSystem",
                    "504b0304",
                    "504b0506",
                    "504b0708"),
            new Kind("a 7z archive", null, UNPACK, "377abcaf271c"),
            new Kind("a rar archive", null, UNPACK, "526172211a07"));

    /** @param signatures in hexadecimal, with {@code ??} for any byte */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Kind(String what, @Nullable String extension, String remedy, String... signatures) {
        boolean matches(String hex) {
            for (String signature : signatures) {
                boolean same = hex.length() >= signature.length();
                for (int i = 0; same && i < signature.length(); i++) {
                    same = signature.charAt(i) == '?' || signature.charAt(i) == hex.charAt(i);
                }
                if (same) {
                    return true;
                }
            }
            return false;
        }
    }

    public static Compressions load(ClassLoader loader) {
        List<Compression> installed = new ArrayList<>();
        for (Compression compression : ServiceLoader.load(Compression.class, loader)) {
            installed.add(compression);
        }
        installed.add(new Gzip());
        return new Compressions(List.copyOf(installed));
    }

    public Compression named(String name) {
        for (Compression compression : installed) {
            if (compression.name().equalsIgnoreCase(name)) {
                return compression;
            }
        }
        throw new DispatcheryException("there is no compression named " + name + ", only "
                + installed.stream().map(Compression::name).toList() + "; for bzip2, xz and zstd, " + ADD_MODULE);
    }

    /** The compression that a file's name claims. */
    @Nullable
    Compression byName(String file) {
        for (Compression compression : installed) {
            if (endsWith(file, compression.extension())) {
                return compression;
            }
        }
        return null;
    }

    /** The compression of a file, by its first bytes or else by its name. It refuses one that the job lacks. */
    @Nullable
    Compression detect(String file, byte[] head) {
        Compression claimed = byName(file);
        if (head.length == 0 && claimed != null) {
            throw new PermanentFailureException(file + " has 0 bytes, which no " + claimed.name()
                    + " file has: its writer has not finished, or has failed. Write it again, or remove it");
        }
        for (Compression compression : installed) {
            if (compression.matches(head)) {
                return compression;
            }
        }
        refusePacked(file, head);
        for (Kind kind : KINDS) {
            if (claimed == null && kind.extension != null && endsWith(file, kind.extension)) {
                throw new PermanentFailureException(file + " is, by its name, " + kind.what + "; " + kind.remedy);
            }
        }
        return claimed;
    }

    /** Refuses content that is an archive, or is still compressed. */
    static void refusePacked(String file, byte[] head) {
        String hex = HexFormat.of().formatHex(head, 0, Math.min(head.length, 16));
        for (Kind kind : KINDS) {
            if (kind.matches(hex)) {
                throw new PermanentFailureException(file + " is " + kind.what + "; " + kind.remedy);
            }
        }
        if (isTar(head)) {
            throw new PermanentFailureException(file + " is a tar archive; " + UNPACK);
        }
    }

    /** The oldest tar headers have no signature, but all have a checksum. */
    private static boolean isTar(byte[] head) {
        if (head.length < HEAD_BYTES || (head[TAR_CHECKSUM_END - 1] != 0 && head[TAR_CHECKSUM_END - 2] != 0)) {
            return false;
        }
        int sum = 0;
        for (int i = 0; i < HEAD_BYTES; i++) {
            sum += i >= TAR_CHECKSUM && i < TAR_CHECKSUM_END ? ' ' : head[i] & 0xFF;
        }
        String stored = new String(head, TAR_CHECKSUM, TAR_CHECKSUM_END - TAR_CHECKSUM, ISO_8859_1);
        return stored.matches("[ 0]*" + Integer.toOctalString(sum) + "[ \0]+");
    }

    private static boolean endsWith(String file, String extension) {
        return file.regionMatches(true, file.length() - extension.length(), extension, 0, extension.length());
    }
}
