package example.jdbc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Sink;
import io.dispatchery.client.Source;
import io.dispatchery.testkit.contract.SinkContract;
import io.dispatchery.testkit.contract.SourceContract;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs against an H2 server on loopback, which the executors reach by TCP. */
class SalesTest {
    private static Server server;

    private Database database;

    @BeforeAll
    static void startServer() throws SQLException {
        assertEquals("127.0.0.1", System.getProperty("h2.bindAddress"), "run the tests with Maven");
        server = Server.createTcpServer("-tcpPort", "0").start();
    }

    @AfterAll
    static void stopServer() {
        server.stop();
    }

    @BeforeEach
    void createDatabase() throws SQLException {
        String name = "mem:" + UUID.randomUUID();
        String password = UUID.randomUUID().toString();
        new Database("jdbc:h2:" + name + ";DB_CLOSE_DELAY=-1", "shop", password).createTables();
        database = new Database("jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/" + name, "shop", password);
    }

    private static Sale sale(long number) {
        return new Sale(number * number, "product " + number % 7, number);
    }

    private long number(String query) throws SQLException {
        try (Connection connection = database.connect()) {
            return Database.number(connection, query);
        }
    }

    @Test
    void noRowIsDoubledWhenTasksFailAndExecutorsDieHalfWay(@TempDir Path directory) throws Exception {
        String failures = directory.toString();
        try (Dispatchery cluster = Dispatchery.builder().backend("process").executors(2).cores(1).start()) {
            cluster.range(20_000, 4)
                    .map(n -> {
                        // By now the attempt has sent four batches to the database.
                        if (n % 10_000 == 4500 && Path.of(failures, n.toString()).toFile().createNewFile()) {
                            if (n == 4500) {
                                Runtime.getRuntime().halt(1);
                            }
                            throw new SQLException("connection reset");
                        }
                        return sale(n);
                    })
                    .write(new SalesSink(database));

            Dataset<Sale> sales = cluster.read(new SalesSource(database), 5);
            assertEquals(2, directory.toFile().list().length);
            assertEquals(5, sales.partitions());
            assertEquals(LongStream.range(0, 20_000).mapToObj(SalesTest::sale).toList(), sales.collect());
        }
        assertEquals(0, number("SELECT COUNT(*) FROM information_schema.tables WHERE table_name LIKE '%STAGING%'"));
    }

    @Test
    void loadThatTheTableRefusesAddsNothing() throws SQLException {
        try (Dispatchery cluster = Dispatchery.builder().start()) {
            Dataset<Sale> withTwins = cluster.range(10, 2).map(n -> sale(n % 9));

            assertThrows(DispatcheryException.class, () -> withTwins.write(new SalesSink(database)));
        }
        assertEquals(0, number("SELECT COUNT(*) FROM sales"));
    }

    @Nested
    class SourceRules extends SourceContract<Sale> {
        @Override
        protected Sale record(int number) {
            return sale(number);
        }

        @Override
        protected void store(List<Sale> records) throws SQLException {
            database.execute("DELETE FROM sales", "UPDATE sales_version SET version = version + 1");
            try (Dispatchery cluster = Dispatchery.builder().start()) {
                cluster.parallelize(records).write(new SalesSink(database));
            }
        }

        @Override
        protected Source<Sale> source() {
            return new SalesSource(database);
        }
    }

    @Nested
    class SinkRules extends SinkContract<Sale> {
        @Override
        protected Sale record(int number) {
            return sale(number);
        }

        @Override
        protected Sink<Sale> sink() {
            return new SalesSink(database);
        }

        @Override
        protected List<Sale> published() {
            try (Dispatchery cluster = Dispatchery.builder().start()) {
                return cluster.read(new SalesSource(database)).collect();
            }
        }
    }
}
