package example.jdbc;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Sink;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;

/**
 * Adds rows to the table, all or none. Each attempt inserts into a staging table under its own id, and the driver moves
 * the winners' rows in one transaction. So a task that runs twice doubles no row.
 */
public record SalesSink(Database database) implements Sink<Sale> {
    private static final int BATCH = 1000;

    @Override
    public Write<Sale, Long> begin(Context context) throws SQLException {
        String staging = "sales_staging_" + UUID.randomUUID().toString().replace("-", "");
        database.execute(
                "CREATE TABLE " + staging + " (attempt BIGINT, id BIGINT, product VARCHAR(200), cents BIGINT)",
                "CREATE INDEX ON " + staging + " (attempt)");
        return new Load(database, staging);
    }

    private record Load(Database database, String staging) implements Write<Sale, Long>, Writers<Sale, Long> {
        @Override
        public Writers<Sale, Long> writers() {
            return this;
        }

        @Override
        public Writer<Sale, Long> open(TaskContext context) throws SQLException {
            Connection connection = database.connect();
            context.onCompletion(connection);
            return new Inserts(connection.prepareStatement("INSERT INTO " + staging + " VALUES (?, ?, ?, ?)"), context.attemptId());
        }

        @Override
        public void commit(List<Long> winners) throws SQLException {
            try (Connection connection = database.connect();
                    Statement statement = connection.createStatement();
                    PreparedStatement move = connection.prepareStatement(
                            "INSERT INTO sales SELECT id, product, cents FROM " + staging + " WHERE attempt = ?")) {
                connection.setAutoCommit(false);
                try {
                    for (long attempt : winners) {
                        move.setLong(1, attempt);
                        move.executeUpdate();
                    }
                    statement.executeUpdate("UPDATE sales_version SET version = version + 1");
                    connection.commit();
                } catch (SQLException e) {
                    connection.rollback();
                    throw e;
                }
            }
            try {
                abort();
            } catch (SQLException e) {
                // The rows are in. An error now would have the caller load them again.
                System.getLogger(SalesSink.class.getName()).log(System.Logger.Level.WARNING, "cannot drop " + staging, e);
            }
        }

        @Override
        public void abort() throws SQLException {
            database.execute("DROP TABLE " + staging);
        }
    }

    private static final class Inserts implements Writer<Sale, Long> {
        private final PreparedStatement insert;
        private final long attempt;
        private long rows;

        Inserts(PreparedStatement insert, long attempt) {
            this.insert = insert;
            this.attempt = attempt;
        }

        @Override
        public void write(Sale sale) throws SQLException {
            insert.setLong(1, attempt);
            insert.setLong(2, sale.id());
            insert.setString(3, sale.product());
            insert.setLong(4, sale.cents());
            insert.addBatch();
            if (++rows % BATCH == 0) {
                insert.executeBatch();
            }
        }

        @Override
        public Long finish() throws SQLException {
            insert.executeBatch();
            return attempt;
        }

        @Override
        public void abort() throws SQLException {
            insert.close();
        }
    }
}
