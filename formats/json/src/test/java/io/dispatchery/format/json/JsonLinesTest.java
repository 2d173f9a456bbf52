package io.dispatchery.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Source;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JsonLinesTest {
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

    record Item(String name, int count) {}

    record Order(long userId, List<Item> items, Optional<LocalDate> day) {}

    private static final String GOOD = "{\"userId\":1,\"items\":[]}\n";

    private <T> JsonLinesSource<T> source(String text, Class<T> type) throws IOException {
        return JsonLines.source(Files.writeString(Files.createTempFile(directory, "orders", ".jsonl"), text), type);
    }

    /** The line follows two good ones and an empty one. */
    private void assertRefused(String line, String... parts) throws IOException {
        Source<Order> source = source(GOOD + GOOD.replace("\n", "\r\n") + "\n" + line, Order.class);
        for (int partitions : new int[] {1, 3}) {
            assertThatThrownBy(() -> cluster.read(source, partitions).collect())
                    .hasMessageContainingAll(directory.toString(), ".jsonl, line 4")
                    .hasMessageContainingAll(parts);
        }
    }

    @Test
    void functionThatThrowsIsGivenTheLineOfItsObject() throws IOException {
        Source<Order> source =
                source(GOOD + GOOD.replace("\n", "\r\n") + "\n" + GOOD.replace('1', '4') + GOOD, Order.class);
        for (int partitions : new int[] {1, 3, 50}) {
            assertThatThrownBy(() -> cluster.read(source, partitions)
                            .map(order -> 1 / (order.userId() - 4))
                            .count())
                    .hasMessageContaining(", on line 4 of " + directory);
        }
    }

    @Test
    void keysMayComeInAnyOrderCaseAndSpacingAmongOthers() throws IOException {
        String text = """
                \uFEFF{"day":"2024-01-31","other":{"userId":[9]},"items":[{"count":2.0,"name":7},null],"user_id":1}\r

                  {"UserID":"2","items":null}""";
        Path wide =
                Files.write(directory.resolve("wide.jsonl"), text.substring(1).getBytes(UTF_16));

        assertThat(cluster.read(source(text, Order.class)).collect())
                .containsExactly(
                        new Order(1, Arrays.asList(new Item("7", 2), null), Optional.of(LocalDate.of(2024, 1, 31))),
                        new Order(2, null, Optional.empty()))
                .isEqualTo(cluster.read(JsonLines.source(wide, Order.class), 4).collect());
    }

    @Test
    void nothingBecomesZeroOrNullSilently() throws IOException {
        assertRefused("{\"items\":[]}", "field \"userId\"", "no such key");
        assertRefused("{\"userId\":1}", "field \"items\"", "missingAsNull()");
        assertRefused("{\"userId\":null,\"items\":[]}", "field \"userId\"", "Optional<Long>");
        assertRefused("{\"userId\":\"\",\"items\":[]}", "field \"userId\"", "not a number");
        assertRefused("{\"userId\":0.5,\"items\":[]}", "not a whole number");
        assertRefused("{\"userId\":NaN,\"items\":[]}", "not a number");
        assertRefused("{\"userId\":1e30,\"items\":[]}", "out of the range");
        assertRefused("{\"userId\":1,\"user_id\":2,\"items\":[]}", "field \"user_id\"", "same field");
        assertRefused("{\"userId\":1,\"items\":{}}", "field \"items\"", "an object does not fit List<Item>");
        assertRefused("{\"userId\":1,\"items\":[null,{\"name\":\"\",\"count\":3000000000}]}", "\"items[1].count\"");
        assertRefused("{\"userId\":1,\"items\":[],\"day\":\"1/2/2024\"}", "dateFormat(\"d/M/yyyy\")");
    }

    @Test
    void optionsSettleMissingKeysAndDates() throws IOException {
        Source<Order> source = source("{\"userId\":\"1.000\",\"day\":\"1/2/2024\"}", Order.class)
                .missingAsNull()
                .decimalMark(',')
                .dateFormat("d/M/yyyy");

        assertThat(cluster.read(source).collect())
                .containsExactly(new Order(1000, null, Optional.of(LocalDate.of(2024, 2, 1))));
    }

    @Test
    void eachLineMustBeOneWholeObjectWithinTheLimits() throws IOException {
        assertRefused("[" + GOOD.strip() + "]", "an array, not an object");
        assertRefused(GOOD.strip() + GOOD, "a second object");
        assertRefused(GOOD.strip() + ",", "not valid JSON");
        assertRefused("{\"userId\":1,\"ite", "cut short");
        assertRefused("{\"userId\":1,", "cut short");
        assertRefused("{\"userId\":1,\n" + GOOD, "does not end on its line");
        assertRefused("{\"x\":" + "[".repeat(100_000), "200 levels");
        assertThatThrownBy(() -> cluster.read(source(GOOD.replace(",", ",\n"), Order.class), 1)
                        .collect())
                .hasMessageContainingAll("line 1", "does not end on its line");
        Path latin =
                Files.write(directory.resolve("latin.jsonl"), "{\"name\":\"Café x\",\"count\":1}".getBytes(ISO_8859_1));
        assertThatThrownBy(
                        () -> cluster.read(JsonLines.source(latin, Item.class)).collect())
                .hasMessageContainingAll("line 1", "not UTF-8");
    }

    record Envelope(Object payload) {}

    @Test
    void fieldOfTypeObjectHoldsAnyJson() throws IOException {
        String line = "{\"payload\":{\"a\":[1,2.5,\"x\",true,null],\"b\":99999999999999999999}}\n";
        Path output = directory.resolve("out");

        List<Envelope> read = cluster.read(source(line, Envelope.class)).collect();
        cluster.parallelize(read, 1).write(JsonLines.sink(output, Envelope.class));

        assertThat(read)
                .containsExactly(new Envelope(Map.of(
                        "a", Arrays.asList(1L, 2.5, "x", true, null), "b", new BigInteger("99999999999999999999"))));
        assertThat(Files.readString(output.resolve("part-00000.jsonl"))).isEqualTo(line);
    }

    @Test
    void anySplitsOfAFileGiveWhatItGivesWhole() throws IOException {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            StringBuilder text = new StringBuilder(seed % 2 == 0 ? "\uFEFF" : "");
            List<Item> items = new ArrayList<>();
            for (int i = random.nextInt(8); i > 0; i--) {
                int length = random.nextInt(4);
                items.add(new Item("}\n{é😀".repeat(length), i));
                text.append("{\"name\":\"" + "}\\n{é😀".repeat(length) + "\",\"count\":" + i + "}")
                        .append(List.of("\n", "\r\n", "\r", " \n\n").get(random.nextInt(4)));
            }
            Source<Item> source = source(text.toString(), Item.class);

            for (int partitions : new int[] {1, 2 + random.nextInt(20), 500}) {
                assertThat(cluster.read(source, partitions).collect())
                        .as("seed %d", seed)
                        .isEqualTo(items);
            }
        }
    }

    @Test
    void wholeNumberThatHasLostItsLastDigitsIsRefused() throws IOException {
        assertRefused("{\"userId\":1.2345678901234568e+18,\"items\":[]}", "lacks its last digits");
    }

    @Test
    void keyThatAnObjectLacksComesFromItsDirectories() throws IOException {
        Path part = Files.createDirectory(directory.resolve("count=7")).resolve("part-00000.json");
        Files.writeString(part, "{\"name\":\"a\"}\n{\"name\":\"b\",\"count\":1}");

        assertThat(cluster.read(JsonLines.source(directory, Item.class)).collect())
                .containsExactly(new Item("a", 7), new Item("b", 1));
    }
}
