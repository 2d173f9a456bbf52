package io.dispatchery.format.csv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Dispatchery;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CsvSinkTest {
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

    record Note(String text, Double amount) {}

    private Path write(CsvWriteOptions options, Note... notes) throws IOException {
        Path output = Files.createTempDirectory(directory, "out");
        cluster.parallelize(List.of(notes), 1).write(Csv.sink(output, Note.class, options));
        return output.resolve("part-00000.csv");
    }

    @Test
    void quotesAreWrittenWhereAReaderWouldChangeTheValue() throws IOException {
        Note[] notes = {
            new Note("plain", -1.5),
            new Note(null, 0.0),
            new Note("", null),
            new Note(" a ", null),
            new Note("say \"hi\",\r\nbye", null),
            new Note("=1+1", 1e-7),
            new Note("Total", 3.0)
        };

        Path file = write(CsvWriteOptions.defaults(), notes);

        assertThat(Files.readString(file)).isEqualTo("""
                text,amount
                plain,-1.5
                ,0.0
                "",
                " a ",
                "say ""hi"",\r
                bye",
                =1+1,1.0E-7
                "Total",3.0
                """);
        assertThat(cluster.read(Csv.source(file, Note.class)).collect()).containsExactly(notes);
    }

    @Test
    void recordOfOnlyNullsNeedsAWordForNull() throws IOException {
        Note[] notes = {new Note(null, null), new Note("NULL", 1.0)};

        assertThatThrownBy(() -> write(CsvWriteOptions.defaults(), notes)).hasMessageContaining("nullValue(String)");
        Path file = write(
                CsvWriteOptions.defaults().nullValue("NULL").separator('\t').withoutHeader(), notes);

        assertThat(Files.readString(file)).isEqualTo("NULL\tNULL\n\"NULL\"\t1.0\n");
        assertThat(cluster.read(Csv.source(file, Note.class).withoutHeader().nullValues("NULL"))
                        .collect())
                .containsExactly(notes);
    }

    @Test
    void formForSpreadsheetsKeepsFormulasAsTextAndNumbersAsNumbers() throws IOException {
        Path file = write(
                CsvWriteOptions.defaults().forSpreadsheets(),
                Stream.of("=A1", "+1", "-1", "@SUM(A1)", " =A1", "\tx", "a;=A1", "a=b")
                        .map(text -> new Note(text, -2.0))
                        .toArray(Note[]::new));

        assertThat(Files.readString(file))
                .isEqualTo("\uFEFFtext,amount\r\n"
                        + Stream.of("'=A1", "'+1", "'-1", "'@SUM(A1)", "\"' =A1\"", "\"'\tx\"", "\"a;=A1\"", "a=b")
                                .map(cell -> cell + ",-2.0\r\n")
                                .collect(Collectors.joining()));
    }

    record Two(String a, String b) {}

    record One(String a) {}

    record Amounts(double a, BigDecimal b) {}

    private <T> void assertReadBack(CsvWriteOptions options, Class<T> type, List<T> records) throws IOException {
        Path output = Files.createTempDirectory(directory, "out");
        cluster.parallelize(records, 1).write(Csv.sink(output, type, options));
        CsvSource<T> source = Csv.source(output, type);

        assertThat(cluster.read(options.header ? source : source.withoutHeader())
                        .collect())
                .isEqualTo(records);
    }

    @Test
    void recordsThatLookLikeAHeaderOrAnotherSeparatorAreReadBack() throws IOException {
        for (CsvWriteOptions options :
                List.of(CsvWriteOptions.defaults(), CsvWriteOptions.defaults().withoutHeader())) {
            for (Two two :
                    List.of(new Two("sep=", null), new Two("a|b", "c"), new Two(null, "a;b"), new Two("B", "a"))) {
                assertReadBack(options, Two.class, List.of(two, two));
            }
            for (String text : List.of("sep=;", "a", "id;a", ";")) {
                assertReadBack(options, One.class, List.of(new One(text), new One(text)));
            }
        }
    }

    @Test
    void numbersWithThreeDecimalsAreReadBackWithAnySeparator() throws IOException {
        for (char separator : ",;\t|".toCharArray()) {
            assertReadBack(
                    CsvWriteOptions.defaults().separator(separator),
                    Amounts.class,
                    List.of(new Amounts(1.234, new BigDecimal("-12.500"))));
        }
    }
}
