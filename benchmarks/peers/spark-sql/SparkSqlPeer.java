package io.dispatchery.benchmarks;

import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Spark SQL on two executors. Arguments: {@code everyday} and workloads, or {@code formats} and directories. */
public final class SparkSqlPeer {
    private static final String SCHEMA = "id BIGINT, customer STRING, country STRING, day DATE, quantity INT,"
            + " price DOUBLE, paid BOOLEAN, note STRING";

    public static void main(String[] args) throws Exception {
        boolean everyday = args[0].equals("everyday");
        try (SparkSession spark = SparkSession.builder()
                .config(everyday ? SparkSqlEveryday.SETTINGS : Map.of())
                .master("local-cluster[2,1,2048]")
                .config("spark.executor.memory", "2g")
                .config("spark.executor.extraClassPath", System.getProperty("peer.classes"))
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.ui.enabled", "false")
                .config("spark.locality.wait", "0")
                .config("spark.sql.datetime.java8API.enabled", "true")
                .getOrCreate()) {
            while (spark.sparkContext().getExecutorIds().size() < 2) {
                Thread.sleep(5);
            }
            if (everyday) {
                spark.range(2).count();
                Workloads.reportStart();
            }
            for (String name : List.of(args).subList(1, args.length)) {
                if (everyday) {
                    Workloads.time(name, new SparkSqlEveryday(spark).named(name));
                } else {
                    timeReading(spark, name);
                }
            }
        }
    }

    /**
     * Reads what {@link Formats} wrote as typed rows. Spark is given the schema, and its sum is SQL's own, so the whole job
     * is generated code. The directory's name is FORMAT-MEGABYTES.
     */
    private static void timeReading(SparkSession spark, String directory) throws Exception {
        String name = Path.of(directory).getFileName().toString();
        Workloads.time(
                name,
                () -> spark.read()
                        .format(name.substring(0, name.indexOf('-')))
                        .schema(SCHEMA)
                        .option("header", true)
                        .load(directory)
                        .as(Encoders.bean(SaleBean.class))
                        .map((MapFunction<SaleBean, Long>) SaleBean::checksum, Encoders.LONG())
                        .agg(functions.sum("value"))
                        .first()
                        .getLong(0));
    }

    /** {@link Sale} as a bean. */
    public static final class SaleBean {
        private long id;
        private String customer;
        private String country;
        private LocalDate day;
        private int quantity;
        private double price;
        private boolean paid;
        private String note;

        public long getId() {
            return id;
        }

        public void setId(long id) {
            this.id = id;
        }

        public String getCustomer() {
            return customer;
        }

        public void setCustomer(String customer) {
            this.customer = customer;
        }

        public String getCountry() {
            return country;
        }

        public void setCountry(String country) {
            this.country = country;
        }

        public LocalDate getDay() {
            return day;
        }

        public void setDay(LocalDate day) {
            this.day = day;
        }

        public int getQuantity() {
            return quantity;
        }

        public void setQuantity(int quantity) {
            this.quantity = quantity;
        }

        public double getPrice() {
            return price;
        }

        public void setPrice(double price) {
            this.price = price;
        }

        public boolean isPaid() {
            return paid;
        }

        public void setPaid(boolean paid) {
            this.paid = paid;
        }

        public String getNote() {
            return note;
        }

        public void setNote(String note) {
            this.note = note;
        }

        long checksum() {
            return new Sale(id, customer, country, day, quantity, price, paid, note).checksum();
        }
    }
}
