package io.dispatchery.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.client.text.TextFormats;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;

/** Sources and a sink for files of text. A path is a file, a directory or a glob. */
public final class TextFiles {
    private TextFiles() {}

    /** Lines, in UTF-8 unless a file has another byte-order mark. */
    public static FileSource<String> source(Path path) {
        return source(List.of(path), UTF_8);
    }

    /** Lines, in this charset unless a file has a byte-order mark. */
    public static FileSource<String> source(List<Path> paths, Charset charset) {
        return FileSource.of("textFile", paths, new TextFormats.Lines(charset.name()));
    }

    /** The whole text of each file, by the file's name, in UTF-8 unless a file has another byte-order mark. */
    public static Source<Pair<String, String>> wholeFiles(Path path) {
        return wholeFiles(List.of(path), UTF_8);
    }

    /** The whole text of each file, by the file's name, in this charset unless a file has a byte-order mark. */
    public static Source<Pair<String, String>> wholeFiles(List<Path> paths, Charset charset) {
        return FileSource.of("wholeFiles", paths, new TextFormats.WholeText(charset.name()))
                .withFileNames();
    }

    /** The bytes of each file as they are stored, by the file's name. */
    public static Source<Pair<String, byte[]>> binaryFiles(Path path) {
        return FileSource.of("binaryFiles", List.of(path), new TextFormats.WholeBytes())
                .withFileNames();
    }

    /** Writes {@code String.valueOf(record)} and LF, in UTF-8. */
    public static <T> FileSink<T> sink(Path directory) {
        return FileSink.of("saveAsTextFile", directory, new TextFormats.LineOutput<>());
    }
}
