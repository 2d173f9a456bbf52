package io.dispatchery.benchmarks;

import java.time.LocalDate;
import java.util.List;

/** A row of the files that the formats are timed on. Some values repeat and some do not, and some notes need quotes. */
public record Sale(
        long id,
        String customer,
        String country,
        LocalDate day,
        int quantity,
        double price,
        boolean paid,
        String note) {
    private static final List<String> COUNTRIES =
            List.of("Brazil", "Canada", "Côte d'Ivoire", "France", "Germany", "India", "Japan", "United States");
    private static final List<String> NOTES =
            List.of("standard delivery", "gift", "express", "pick up in store", "leave at the door, please");

    static Sale of(long index) {
        long first = Workloads.mix(index) >>> 1;
        long second = Workloads.mix(first) >>> 1;
        return new Sale(
                index,
                "customer-" + first % 5_000_000,
                COUNTRIES.get((int) (second % COUNTRIES.size())),
                LocalDate.of(2020, 1, 1).plusDays((first >> 24) % 1_500),
                1 + (int) ((second >> 8) % 20),
                (second >> 16) % 1_000_000 / 100.0,
                (first >> 40) % 10 > 0,
                NOTES.get((int) ((first >> 44) % NOTES.size())));
    }

    /** A number that every field adds to, so that no side can skip a column. */
    long checksum() {
        return id
                + customer.length()
                + country.length()
                + day.getDayOfMonth()
                + Math.round(quantity * price * 100)
                + (paid ? 1 : 0)
                + note.length();
    }
}
