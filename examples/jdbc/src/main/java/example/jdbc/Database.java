package example.jdbc;

import java.io.Serializable;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * A database that the driver and the executors connect to. Every transaction that changes {@code sales} also raises the
 * number in {@code sales_version}, so that readers on several connections can tell that they saw the same rows.
 */
public record Database(String url, String user, String password) implements Serializable {
    Connection connect() throws SQLException {
        return DriverManager.getConnection(url, user, password);
    }

    public void createTables() throws SQLException {
        execute(
                "CREATE TABLE sales (id BIGINT PRIMARY KEY, product VARCHAR(200), cents BIGINT NOT NULL)",
                "CREATE TABLE sales_version (version BIGINT NOT NULL)",
                "INSERT INTO sales_version VALUES (0)");
    }

    void execute(String... statements) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** The one number that the query gives. */
    static long number(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getLong(1);
        }
    }

    static long version(Connection connection) throws SQLException {
        return number(connection, "SELECT version FROM sales_version");
    }

    @Override
    public String toString() {
        return user + " at " + url;
    }
}
