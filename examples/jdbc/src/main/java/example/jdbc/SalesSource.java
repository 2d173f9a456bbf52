package example.jdbc;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Source;
import io.dispatchery.client.io.RecordReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Reads the table in ranges of ids that hold equally many rows, each on a connection of its own. */
public record SalesSource(Database database) implements Source<Sale> {
    private static final long ROW_BYTES = 64;

    @Override
    public List<Range> splits(Context context) throws SQLException {
        try (Connection connection = database.connect();
                PreparedStatement firstIds = connection.prepareStatement("""
                        SELECT id FROM (SELECT id, ROW_NUMBER() OVER (ORDER BY id) - 1 AS n FROM sales) AS numbered
                        WHERE n > 0 AND MOD(n, ?) = 0 ORDER BY id""")) {
            long version = Database.version(connection);
            long rows = Database.number(connection, "SELECT COUNT(*) FROM sales");
            firstIds.setLong(1, (context.splitSize(rows * ROW_BYTES) + ROW_BYTES - 1) / ROW_BYTES);
            List<Range> ranges = new ArrayList<>();
            long from = Long.MIN_VALUE;
            try (ResultSet ids = firstIds.executeQuery()) {
                while (ids.next()) {
                    ranges.add(new Range(database, version, from, ids.getLong(1) - 1));
                    from = ids.getLong(1);
                }
            }
            ranges.add(new Range(database, version, from, Long.MAX_VALUE));
            return ranges;
        }
    }

    /** It gives no size, so it gets a partition of its own. */
    public record Range(Database database, long version, long first, long last) implements Split<Sale> {
        @Override
        public RecordReader<Sale> open(TaskContext context) throws SQLException {
            Connection connection = database.connect();
            context.onCompletion(connection);
            // Some drivers fetch a few rows at a time only inside a transaction.
            connection.setAutoCommit(false);
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
            PreparedStatement query = connection.prepareStatement(
                    "SELECT id, product, cents FROM sales WHERE id BETWEEN ? AND ? ORDER BY id");
            query.setLong(1, first);
            query.setLong(2, last);
            query.setFetchSize(1000);
            ResultSet rows = query.executeQuery();
            // The query sees the rows as they were when it began, so a later change does no harm.
            if (Database.version(connection) != version) {
                throw new PermanentFailureException("the table sales changed after it was listed; read it again");
            }
            return () -> rows.next() ? new Sale(rows.getLong(1), rows.getString(2), rows.getLong(3)) : null;
        }
    }
}
