package io.dispatchery.format.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Source;
import io.dispatchery.format.Column;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvSourceTest {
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

    record Sale(int id, String itemName, double price) {}

    private static final List<Sale> SALES = List.of(new Sale(1, "Tea, green", 2.5), new Sale(2, "Café", 10));

    private Path file(byte[] content) throws IOException {
        return Files.write(Files.createTempFile(directory, "sales", ".csv"), content);
    }

    private CsvSource<Sale> sales(String text) throws IOException {
        return Csv.source(file(text.getBytes(UTF_8)), Sale.class);
    }

    /** The records, which must be the same whether the file is read whole or in splits of a few bytes. */
    private static <T> List<T> read(Source<T> source) {
        List<T> whole = cluster.read(source, 1).collect();
        assertThat(cluster.read(source, 40).collect()).isEqualTo(whole);
        return whole;
    }

    private void assertRefused(Source<?> source, String... parts) {
        for (int partitions : new int[] {1, 40}) {
            assertThatThrownBy(() -> cluster.read(source, partitions).collect())
                    .hasMessageContaining(directory.toString())
                    .hasMessageContainingAll(parts);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,itemName,price\n1,\"Tea, green\",2.5\n2,Café,10\n",
                "\uFEFFid,itemName,price\r\n1,\"Tea, green\",2.5\r\n2,Café,10",
                "id,itemName,price\r1,\"Tea, green\",2.5\r2,Café,10\r",
                "id;itemName;price\n1;Tea, green;2.5\n2;Café;10\n",
                "id\titemName\tprice\n1\tTea, green\t2.5\n2\tCafé\t10\n",
                "sep=:\r\nid:itemName:price\n1:Tea, green:2.5\n2:Café:10\n",
                "\"Sales, 2024\n5\" disks,,\n\nid,itemName,price\n1,\"Tea, green\",2.5\n2,Café,10\n",
                "id,itemName,price\n\n1,\"Tea, green\",2.5\n  \n,,\n2,Café,10\n,,,,\n\n",
                "PRICE ,\"Sold\nby\", Item name,ID\n2.5,,\"Tea, green\",1\n10,x,Café,2\n",
                "id, item_name, price\n1, \"Tea, green\" , 2.5\n2, Café , 10\n",
                "\"id\",\"itemName\",\"price\"\n\"1\",\"Tea, green\",\"2.5\"\n\"2\",\"Café\",\"10\"\n",
                ",id,itemName,price,\n0,1,\"Tea, green\",2.5,\n1,2,Café,10,a note\n",
                "id,itemName,price\n1,\"Tea, green\",2.5,\n2,Café,10,\n"
            })
    void filesAsPeopleSaveThemGiveTheSameRecords(String text) throws IOException {
        assertThat(read(sales(text))).isEqualTo(SALES);
    }

    @Test
    void otherEncodingsAndCompressedFilesAreRead() throws IOException {
        String text = "Sales\nid\titemName\tprice\n1\tTea, green\t2.5\n2\tCafé\t10\n";
        Path packed = directory.resolve("sales.csv.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
            out.write(text.getBytes(UTF_8));
        }
        CsvSource<Sale> latin = Csv.source(file(text.getBytes(ISO_8859_1)), Sale.class);

        assertThat(read(Csv.source(packed, Sale.class))).isEqualTo(SALES);
        assertThat(read(Csv.source(file(text.getBytes(UTF_16)), Sale.class))).isEqualTo(SALES);
        assertThat(read(latin.charset(ISO_8859_1))).isEqualTo(SALES);
        assertRefused(latin, "line 4", "charset(Charset)");
    }

    @Test
    void fileWithNoRowsHasNoRecords() throws IOException {
        for (String text : List.of("", "\uFEFF", "\n \n", "id,itemName,price", "id,itemName,price\r\n")) {
            assertThat(read(sales(text))).isEmpty();
        }
    }

    @Test
    void faultNamesTheLineTheColumnAndTheRemedy() throws IOException {
        String top = "Title\r\nid,Item name,price\r\n1,\"two\r\nlines\",1\r\n\r\n";

        assertRefused(sales(top + "2,x,\"1,5\"\n"), "line 6", "column \"price\"", "decimalMark(',')");
        assertRefused(sales(top + "2,x,\n"), "line 6", "column \"price\"", "Optional<Double>");
        assertRefused(sales(top + "2,x,n/a\n"), "line 6", "nullValues(\"n/a\")");
        assertRefused(sales(top + "2,x"), "line 6", "2 cells", "cut short");
        assertRefused(sales(top + "2,x,1,5\n"), "line 6", "4 cells", "in quotes");
        assertRefused(sales(top + "2,\"x,1\n3,y,1\n"), "line 6", "column \"Item name\"", "never closed");
        assertRefused(sales(top + "2,\"x\"y,1\n"), "line 6", "column \"Item name\"", "written twice");
        assertRefused(sales("id,name,price\n1,x,1\n"), "line 1", "no column \"itemName\"", "@Column");
        assertRefused(sales("id,itemName,price,price\n1,x,1,2\n"), "line 1", "both fit");
        assertRefused(sales("1,x,1\n"), "is not a header", "withoutHeader()");
    }

    record Person(String name, String note) {}

    @Test
    void unquotedSeparatorIsNoticedThoughTheLastCellIsEmpty() throws IOException {
        assertRefused(
                Csv.source(file("name,note\nAnn,\nBob, Jr,\n".getBytes(UTF_8)), Person.class), "line 3", "3 cells");
    }

    @Test
    void separatorOfAFileWithNoHeaderIsTheOneThatFitsItsRows() throws IOException {
        String first = "Doe, John;away\n";

        assertThat(read(Csv.source(file((first + "Ann;here\n").getBytes(UTF_8)), Person.class)
                        .withoutHeader()))
                .containsExactly(new Person("Doe, John", "away"), new Person("Ann", "here"));
        assertRefused(Csv.source(file(first.getBytes(UTF_8)), Person.class).withoutHeader(), "separator(char)");
    }

    @Test
    void pointInASemicolonFileIsTakenForDecimalsOnlyIfAnotherNumberShowsThat() throws IOException {
        CsvSource<Sale> doubtful = sales("id;itemName;price\n1;a;1.250\n2;b;12\n");

        assertRefused(doubtful, "line 2", "\"1.250\"", "decimalMark(',')");
        assertThat(read(doubtful.decimalMark(','))).map(Sale::price).containsExactly(1250.0, 12.0);
        assertThat(read(doubtful.decimalMark('.'))).map(Sale::price).containsExactly(1.25, 12.0);
        assertThat(read(sales("id;itemName;price\n1;a;1.250\n2;b;0.5\n")))
                .map(Sale::price)
                .containsExactly(1.25, 0.5);
    }

    record Revenue(String company, int amount) {}

    @Test
    void lastRowThatIsLabelledTotalMustBeSettled() throws IOException {
        CsvSource<Revenue> source =
                Csv.source(file("company,amount\nTotal,1\nShell,2\nTotal,3\n,\n\n\n".getBytes(UTF_8)), Revenue.class);

        assertRefused(source, "line 4", "lastRowIsTotal");
        assertThat(read(source.lastRowIsTotal(true))).map(Revenue::amount).containsExactly(1, 2);
        assertThat(read(source.lastRowIsTotal(false))).map(Revenue::amount).containsExactly(1, 2, 3);
    }

    record Reading(@Column("Station #") String station, Integer level, Optional<LocalDate> day) {}

    @Test
    void optionsSayWhatTheFileDoesNot() throws IOException {
        Path headless = file(" a :NA:1/2/2024\n\"NA\":\"\":\n\"\":7".getBytes(UTF_8));

        assertThat(read(Csv.source(headless, Reading.class)
                        .withoutHeader()
                        .separator(':')
                        .keepSpaces()
                        .nullValues("NA")
                        .dateFormat("d/M/yyyy")
                        .missingAsNull()))
                .containsExactly(
                        new Reading(" a ", null, Optional.of(LocalDate.of(2024, 2, 1))),
                        new Reading("NA", null, Optional.empty()),
                        new Reading("", 7, Optional.empty()));
        assertThat(read(Csv.source(file("station #\nx\n".getBytes(UTF_8)), Reading.class)
                        .missingAsNull()))
                .containsExactly(new Reading("x", null, Optional.empty()));
    }

    record Positive(int value) {
        Positive {
            if (value < 1) {
                throw new IllegalArgumentException("not positive");
            }
        }
    }

    @Test
    void recordsOwnCheckIsReportedWithTheLine() throws IOException {
        assertRefused(Csv.source(file("value\n1\n0\n".getBytes(UTF_8)), Positive.class), "line 3", "not positive");
    }

    @Test
    void headerMayBeWideAndACellMayNotBeEndless() throws IOException {
        String others =
                IntStream.range(0, 5_000).mapToObj(i -> "other" + i + ",").collect(Collectors.joining());

        assertThat(read(sales(others + "id,itemName,price\n" + ",".repeat(5_000) + "2,Café,10\n")))
                .containsExactly(SALES.get(1));
        assertThatThrownBy(() -> read(sales("id,itemName,price\n1,\"" + "x".repeat(Cells.MAX_LENGTH + 1))))
                .hasMessageContainingAll("line 2", "8388608 characters");
    }

    record Order(List<String> items) {}

    @Test
    void nestedFieldIsRefusedAtOnce() {
        assertThatThrownBy(() -> Csv.source(directory, Order.class))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("items", "JSON Lines");
    }

    record Mail(String email) {}

    private <T> CsvSource<T> source(String text, Class<T> type) throws IOException {
        return Csv.source(file(text.getBytes(UTF_8)), type);
    }

    @Test
    void lineThatCouldBeDataOrATitleIsTheHeaderOnlyIfTheUserSaysSo() throws IOException {
        CsvSource<Mail> titled = source("Email\nid;email\n1;a@b\n", Mail.class);
        CsvSource<Person> renamed =
                source("name,town\na,x\nname,note\nc,z\n", Person.class).missingAsNull();

        assertRefused(source("id,contact\n1,phone\n3,email\n4,fax\n", Mail.class), "line 3", "headerLine(1)");
        assertRefused(source("contact\nphone\nemail\nfax\n", Mail.class), "line 3", "headerLine(1)");
        assertRefused(renamed, "headerLine(1) or headerLine(3)");
        assertRefused(titled, "may be a title", "headerLine(int)");
        assertThat(read(renamed.headerLine(1))).map(Person::name).containsExactly("a", "name", "c");
        assertThat(read(titled.headerLine(2))).containsExactly(new Mail("a@b"));
    }

    @Test
    void headerThatComesAgainMustBeSettled() throws IOException {
        for (String header : List.of("name,note\n", "\uFEFF\"name\",\"note\"\n")) {
            CsvSource<Person> joined = source(header + "a,x\n" + header + "name,name\n", Person.class);

            assertRefused(joined, "line 3", "skipRepeatedHeaders(true)");
            assertThat(read(joined.skipRepeatedHeaders(true))).map(Person::note).containsExactly("x", "name");
            assertThat(read(joined.skipRepeatedHeaders(false))).hasSize(3);
        }
        assertRefused(
                source("name,note\na,x\nNote,Name\ny,b\n", Person.class).skipRepeatedHeaders(true), "another order");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\t", "|"})
    void pointIsInDoubtWithEverySeparatorButTheComma(String separator) throws IOException {
        String text = "id,itemName,price\n1,a,1.234\n".replace(",", separator);

        assertRefused(sales(text), "decimalMark(',')");
        assertThat(read(sales(text + "2,b,0.25".replace(",", separator))))
                .map(Sale::price)
                .containsExactly(1.234, 0.25);
    }

    @Test
    void columnThatAFileLacksComesFromItsDirectories() throws IOException {
        Path day = Files.createDirectories(directory.resolve("id=7/price=9/item_name=a%2Fb+50%"));
        Files.writeString(day.resolve("part-00000.csv"), "price\n2.5\n");

        assertThat(read(Csv.source(directory, Sale.class))).containsExactly(new Sale(7, "a/b+50%", 2.5));
    }
}
