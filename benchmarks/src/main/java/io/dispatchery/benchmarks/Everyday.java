package io.dispatchery.benchmarks;

import static io.dispatchery.benchmarks.Workloads.mix;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The sizes, data and functions of the everyday jobs, which every contender shares. */
public final class Everyday {
    public static final long PEOPLE = 2_000_000;
    public static final int FILTERS = 10;
    public static final long TAGGINGS = 4_000_000;
    public static final long LOOKUPS = 4_000_000;
    public static final long URLS = 2_000_000;
    public static final long POINTS = 1_000_000;
    public static final int KMEANS_ROUNDS = 10;
    public static final long COLLECTED = 1_000_000;
    public static final long ORDERS = 500_000;
    public static final long VISITS = 4_000_000;
    public static final long CLICKS = 2_000_000;
    public static final long ACCOUNTS = 500_000;
    public static final long EMAILS = 4_000_000;
    public static final long LINKS = 1_000_000;
    public static final int PAGERANK_ROUNDS = 8;
    public static final long FIRST_RANK = 1_000_000;

    private static final long PAGES = 100_000;
    private static final long LOG_LINES = 2_000_000;
    private static final int PRODUCTS = 1_000_000;
    private static final int DIMENSIONS = 10;
    private static final int CLUSTERS = 8;
    private static final List<String> COUNTRIES = List.of("Chile", "Ghana", "India", "Norway", "Portugal", "Vietnam");

    private Everyday() {}

    /** {@link PersonBean} as a record. */
    public record Person(long id, String name, String country, int age, double balance, boolean active)
            implements Serializable {}

    /** A key of the kind that an IDE generates. */
    public static final class Visit implements Serializable {
        private static final long serialVersionUID = 1;

        private final String site;
        private final int day;

        Visit(String site, int day) {
            this.site = site;
            this.day = day;
        }

        public String site() {
            return site;
        }

        public int day() {
            return day;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Visit visit && day == visit.day && site.equals(visit.site);
        }

        @Override
        public int hashCode() {
            return Objects.hash(site, day);
        }
    }

    public static Person person(long index) {
        long bits = mix(index);
        return new Person(
                index,
                "person-" + index,
                country(bits),
                (int) (bits >> 8) & 127,
                (bits >> 20) % 100_000 / 4.0,
                bits % 7 > 0);
    }

    static String country(long bits) {
        return COUNTRIES.get((int) (bits % COUNTRIES.size()));
    }

    public static boolean matches(int filter, int age, double balance, String country) {
        return age > 10 * filter && balance > 1_000 * filter && !country.equals(country(filter));
    }

    public static String tagged(long index) {
        return "user-" + mix(index) % 100_000;
    }

    public static String tag(long index) {
        return "tag-" + mix(~index) % 200;
    }

    public static Map<String, Integer> prices() {
        Map<String, Integer> prices = new HashMap<>();
        for (int i = 0; i < PRODUCTS; i++) {
            prices.put("product-" + i, (int) (mix(i) % 10_000));
        }
        return prices;
    }

    public static String product(long index) {
        return "product-" + mix(index) % (PRODUCTS + PRODUCTS / 10);
    }

    public static String url(long index) {
        long bits = mix(index);
        return "https://www.example.com/catalogue/" + country(bits) + "/items/" + (bits >> 8) % 5_000 + "/reviews?page="
                + index;
    }

    /** Its coordinates are whole, so that sums of them do not depend on their order. */
    public static double[] point(long index) {
        double[] point = new double[DIMENSIONS];
        for (int i = 0; i < DIMENSIONS; i++) {
            point[i] =
                    (double) (mix(mix(index) % CLUSTERS * DIMENSIONS + i) % 1_000 + mix(index * DIMENSIONS + i) % 400);
        }
        return point;
    }

    public static double[][] firstCentres() {
        double[][] centres = new double[CLUSTERS][];
        for (int i = 0; i < CLUSTERS; i++) {
            centres[i] = point(i);
        }
        return centres;
    }

    public static int nearest(double[][] centres, double[] point) {
        int nearest = 0;
        double least = Double.MAX_VALUE;
        for (int centre = 0; centre < centres.length; centre++) {
            double distance = 0;
            for (int i = 0; i < point.length; i++) {
                distance += (point[i] - centres[centre][i]) * (point[i] - centres[centre][i]);
            }
            if (distance < least) {
                least = distance;
                nearest = centre;
            }
        }
        return nearest;
    }

    /** The point, followed by a count of one. */
    public static double[] counted(double[] point) {
        double[] counted = Arrays.copyOf(point, point.length + 1);
        counted[point.length] = 1;
        return counted;
    }

    public static double[] plus(double[] first, double[] second) {
        double[] sum = new double[first.length];
        for (int i = 0; i < sum.length; i++) {
            sum[i] = first[i] + second[i];
        }
        return sum;
    }

    public static double[] mean(double[] counted) {
        return Arrays.stream(counted, 0, DIMENSIONS)
                .map(sum -> sum / counted[DIMENSIONS])
                .toArray();
    }

    /** A web server's log of about 200 MB, which is written on first use. */
    public static Path log() throws IOException {
        Path log = Path.of(System.getProperty("data", "."), "access.log").toAbsolutePath();
        if (!Files.exists(log)) {
            Path partial = Path.of(log + ".partial");
            try (BufferedWriter out = Files.newBufferedWriter(partial)) {
                for (long i = 0; i < LOG_LINES; i++) {
                    long bits = mix(i);
                    out.write("10.0." + (bits & 255) + "." + ((bits >> 8) & 255) + " - - [17/Mar/2026:10:"
                            + (10 + i % 50)
                            + ":00 +0000] \"GET /catalogue/items/" + (bits >> 16) % 20_000 + " HTTP/1.1\" "
                            + (bits % 10 == 0 ? 404 : 200) + " " + (bits >> 32) % 100_000 + " \"Mozilla/5.0\"\n");
                }
            }
            Files.move(partial, log);
        }
        return log;
    }

    public static Visit visit(long index) {
        return new Visit("site-" + mix(index) % 5_000, (int) (mix(~index) % 60));
    }

    public static String account(long number) {
        return "account-" + Long.toHexString(mix(number));
    }

    public static String clicker(long index) {
        return account(mix(~index) % ACCOUNTS);
    }

    public static String email(long index) {
        long number = mix(index) % 1_000_000;
        return "member." + number + "@" + country(number) + ".example";
    }

    public static long linkSource(long index) {
        return index % PAGES;
    }

    /** Low numbers are linked to far more often, but each page is linked to. */
    public static long linkTarget(long index) {
        return index < PAGES ? (index + 1) % PAGES : mix(index) % (1 + mix(~index) % PAGES);
    }

    /** Ranks are in millionths, so that sums of them do not depend on their order. */
    public static long dampedRank(long received) {
        return 150_000 + received * 85 / 100;
    }
}
