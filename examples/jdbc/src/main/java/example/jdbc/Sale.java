package example.jdbc;

/** A row of the table {@code sales}. */
public record Sale(long id, String product, long cents) {}
