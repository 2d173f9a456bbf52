package io.dispatchery.format.csv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** However a file is cut, its splits give what it gives whole. */
class SplitsTest {
    private static Dispatchery cluster;

    @TempDir
    Path directory;

    @BeforeAll
    static void start() {
        cluster = Dispatchery.builder().cores(2).start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    record Row(String a, String b) {}

    private static final List<String> BREAKS = List.of("\n", "\r\n", "\r");

    private static String pick(Random random, List<String> pieces, int most) {
        return random.ints(random.nextInt(most + 1), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
    }

    /** Appends a cell in one of the forms that it may have, and returns its value. */
    private static String cell(Random random, StringBuilder text, String separator) {
        if (random.nextInt(3) == 0) {
            String value = "é" + pick(random, List.of("\"", " \"", "x"), 3);
            text.append(value);
            return value;
        }
        String value =
                pick(random, List.of("\"", "\n", "\r\n", "\r", separator, " ", "a" + separator + "b\n", "😀"), 5);
        text.append(pick(random, List.of(" "), 1))
                .append('"')
                .append(value.replace("\"", "\"\""))
                .append('"')
                .append(pick(random, List.of(" "), 1));
        return value;
    }

    @Test
    void rowsFullOfQuotesAndLineBreaksAreReadOnceEach() throws IOException {
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            String separator = List.of(",", ";", "\t").get(seed % 3);
            boolean header = seed % 4 > 0;
            StringBuilder text = new StringBuilder(pick(random, List.of("\uFEFF"), 1));
            if (header) {
                text.append(pick(random, List.of("\"A\" title, \"x\n", "\r\n"), 2))
                        .append("a" + separator + "b");
                text.append(BREAKS.get(random.nextInt(3)));
            }
            List<Row> rows = new ArrayList<>();
            for (int row = random.nextInt(12); row > 0; row--) {
                String first = cell(random, text, separator);
                rows.add(new Row(first, cell(random, text.append(separator), separator)));
                text.append(row > 1 ? BREAKS.get(random.nextInt(3)) : "").append(pick(random, BREAKS, 1));
            }
            Path file = Files.writeString(directory.resolve(seed + ".csv"), text);
            CsvSource<Row> source = header
                    ? Csv.source(file, Row.class)
                    : Csv.source(file, Row.class).withoutHeader().separator(separator.charAt(0));

            for (int partitions : new int[] {1, 2 + random.nextInt(20), (int) Files.size(file) + 1}) {
                assertThat(cluster.read(source, partitions).collect())
                        .as("seed %d in %d partitions", seed, partitions)
                        .isEqualTo(rows);
            }
        }
    }

    @Test
    void functionThatThrowsIsGivenTheLineOnWhichItsRowStarts() throws IOException {
        for (String ending : BREAKS) {
            String text = "\uFEFFa,b\n2,x\n3,\"x\n\nx\"\n\n7,x\nTotal,8\n9,\"\n\"\n11,x".replace("\n", ending);
            Path file = Files.writeString(directory.resolve("lines.csv"), text);
            for (int partitions : new int[] {1, 3, text.length()}) {
                Dataset<Row> rows = cluster.read(Csv.source(file, Row.class), partitions);
                for (String line : List.of("2", "3", "7", "8", "9", "11")) {
                    assertThatThrownBy(() -> rows.foreach(
                                    row -> assertThat(List.of(row.a(), row.b())).doesNotContain(line)))
                            .hasMessageEndingWith(", on line " + line + " of " + file);
                }
            }
        }
    }

    record Line(String a) {}

    @Test
    void noiseIsRefusedInSplitsExactlyIfItIsRefusedWhole() throws IOException {
        for (int seed = 0; seed < 150; seed++) {
            String noise = pick(new Random(seed), List.of("\"", "\"", "\n", "\n", "\r", " ", "x"), 14);
            Source<Line> source =
                    Csv.source(Files.writeString(directory.resolve(seed + ".csv"), "a\n" + noise), Line.class);

            assertThat(outcome(source, 16)).as("seed %d", seed).isEqualTo(outcome(source, 1));
        }
    }

    private static Optional<List<Line>> outcome(Source<Line> source, int partitions) {
        try {
            return Optional.of(cluster.read(source, partitions).collect());
        } catch (DispatcheryException e) {
            assertThat(e).hasMessageContaining("quote");
            return Optional.empty();
        }
    }

    @Test
    void cellThatSpansManySplitsAndLooksLikeRowsStaysOneCell() throws IOException {
        String inner = "x,y\n".repeat(100_000);
        Path file = Files.writeString(directory.resolve("long.csv"), "a,b\n1,\"" + inner + "\"\n2,3\n");

        assertThat(cluster.read(Csv.source(file, Row.class), 5).collect())
                .containsExactly(new Row("1", inner), new Row("2", "3"));
    }
}
