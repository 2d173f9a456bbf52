package shop;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.gson.Gson;
import io.dispatchery.client.Pair;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.LongStream;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Checks that the program's own libraries are the ones in use, and that they work. */
final class Libraries {
    private static final int SALES = 300;

    record Sale(Size size, long amount) {}

    private Libraries() {}

    static void check(Checks checks) {
        // Guava 21 removed this method.
        checks.expectEverywhere(
                "Guava",
                "Sale{amount=3}",
                () -> com.google.common.base.Objects.toStringHelper("Sale")
                        .add("amount", 3)
                        .toString());
        checks.expectEverywhere(
                "Jackson's version",
                "2.18.2",
                () -> new ObjectMapper().getFactory().version().toString());
        checks.expectEverywhere(
                "Jackson", Map.of("price", 1.5), () -> new ObjectMapper().readValue("{\"price\": 1.5}", Map.class));
        checks.expectEverywhere("Jackson's classes for this Java", true, Libraries::jacksonFitsThisJava);
        checks.expectEverywhere("Logback", true, () -> {
            String line = UUID.randomUUID().toString();
            LoggerFactory.getLogger(Libraries.class).debug(line);
            return MemoryAppender.LINES.contains("shop:" + line);
        });
        try (MDC.MDCCloseable order = MDC.putCloseable("order", "order 7:")) {
            checks.expectEverywhere("Logback's MDC", true, () -> {
                String line = UUID.randomUUID().toString();
                LoggerFactory.getLogger(Libraries.class).debug(line);
                return MemoryAppender.LINES.contains("shop:order 7:" + line);
            });
        }
        checks.expect("a Kotlin object", true, () -> {
            Discount staff = Discount.Staff.INSTANCE;
            return checks.onEachExecutor(() -> staff).stream().allMatch(copy -> copy == staff);
        });
        checks.expect(
                "prices in Kotlin",
                LongStream.range(0, SALES)
                        .map(id -> Catalog.price(Catalog.article((int) id, 0)))
                        .sum(),
                () -> checks.numbers(SALES, 4)
                        .map(id -> Catalog.article(id.intValue(), 0))
                        .repartition(3)
                        .map(Catalog::price)
                        .reduce(Long::sum));
        checks.expect(
                "sales through Gson and SQLite",
                LongStream.range(0, SALES)
                        .mapToObj(Libraries::sale)
                        .collect(toMap(Sale::size, Sale::amount, Long::sum)),
                () -> checks
                        .numbers(SALES, 4)
                        .map(number -> new Gson().toJson(sale(number)))
                        .repartition(3)
                        .map(json -> new Gson().fromJson(json, Sale.class))
                        .mapPartitions(Libraries::totalsInSqlite)
                        .mapToPair(total -> new Pair<>(total.size(), total.amount()))
                        .reduceByKey(Long::sum)
                        .collect()
                        .stream()
                        .collect(toMap(Pair::key, Pair::value)));
    }

    private static Sale sale(long number) {
        return new Sale(Size.values()[(int) (number % 3)], number);
    }

    /** The jar has this class for several versions of Java. The version of the file that was chosen tells which. */
    private static boolean jacksonFitsThisJava() throws Exception {
        String name = "/com/fasterxml/jackson/core/internal/shaded/fdp/v2_18_2/FastDoubleSwar.class";
        Class.forName(name.substring(1).replace(".class", "").replace('/', '.'));
        try (InputStream file = ObjectMapper.class.getResourceAsStream(name)) {
            int release = file.readNBytes(8)[7] - 44;
            return release == (Runtime.version().feature() == 17 ? 17 : 22);
        }
    }

    private static Iterator<Sale> totalsInSqlite(Iterator<Sale> sales) throws SQLException {
        try (Connection database = DriverManager.getConnection("jdbc:sqlite::memory:")) {
            database.createStatement().execute("create table sale (size text, amount integer)");
            PreparedStatement insert = database.prepareStatement("insert into sale values (?, ?)");
            while (sales.hasNext()) {
                Sale sale = sales.next();
                insert.setString(1, sale.size().name());
                insert.setLong(2, sale.amount());
                insert.execute();
            }
            List<Sale> totals = new ArrayList<>();
            ResultSet rows =
                    database.createStatement().executeQuery("select size, sum(amount) from sale group by size");
            while (rows.next()) {
                totals.add(new Sale(Size.valueOf(rows.getString(1)), rows.getLong(2)));
            }
            return totals.iterator();
        }
    }
}
