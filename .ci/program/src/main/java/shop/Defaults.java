package shop;

import java.sql.Date;
import java.time.ZoneId;
import java.util.Arrays;

/** Checks that tasks see the defaults that ../programs gives to the driver's JVM alone. */
final class Defaults {
    private Defaults() {}

    static void check(Checks checks) {
        Date day = Date.valueOf("2024-03-01");
        checks.expectEverywhere(
                "the time zone", "2024-03-01 Pacific/Kiritimati", () -> day + " " + ZoneId.systemDefault());
        checks.expectEverywhere("the locale", "1,50", () -> String.format("%.2f", 1.5));
        checks.expectEverywhere("the charset", "[-23]", () -> Arrays.toString("é".getBytes()));
        checks.expectEverywhere("a property", "7", () -> System.getProperty("shop.rate"));
    }
}
