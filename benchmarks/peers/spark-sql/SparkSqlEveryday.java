package io.dispatchery.benchmarks;

import static org.apache.spark.sql.functions.call_function;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.collect_list;
import static org.apache.spark.sql.functions.collect_set;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.size;
import static org.apache.spark.sql.functions.split;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.StringType;

import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.api.java.function.MapGroupsFunction;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.types.StructType;
import scala.Tuple2;
import scala.collection.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** The {@link Everyday} jobs on Spark SQL: DataFrames, and typed Datasets where a job is about objects. */
record SparkSqlEveryday(SparkSession spark) implements EverydaySuite {
    /** There is one partition for each core. */
    private static final int PARTITIONS = 2;

    static final Map<String, Object> SETTINGS = Map.of(
            "spark.sql.ansi.enabled",
            false, // Checksums overflow.
            "spark.sql.shuffle.partitions",
            PARTITIONS,
            "spark.sql.adaptive.enabled",
            false,
            "spark.sql.autoBroadcastJoinThreshold",
            -1,
            "spark.sql.objectHashAggregate.sortBased.fallbackThreshold",
            1_000_000,
            "spark.sql.inMemoryColumnarStorage.compressed",
            false,
            "spark.sql.codegen.cache.maxEntries",
            1_000,
            "spark.serializer",
            "org.apache.spark.serializer.KryoSerializer",
            "spark.kryo.classesToRegister",
            "java.util.LinkedHashMap,java.util.ArrayList");

    private Dataset<Long> indexes(long count) {
        return spark.range(0, count, 1, PARTITIONS);
    }

    private <T> Dataset<T> generate(long count, MapFunction<Long, T> generator, Encoder<T> encoder) {
        return indexes(count).map(generator, encoder);
    }

    /** A column of what the generator makes of each index. A nullable one would be computed twice before a join. */
    private static Column strings(UDF1<Long, String> generator) {
        return udf(generator, StringType).asNonNullable().apply(col("id"));
    }

    private static <T> Column longs(String input, UDF1<T, Long> function) {
        return udf(function, LongType).asNonNullable().apply(col(input));
    }

    private static Column hashOf(String input) {
        return longs(input, (String text) -> (long) text.hashCode());
    }

    private static long total(Dataset<?> rows, Column value) {
        return rows.agg(sum(value)).first().getLong(0);
    }

    /** Grouping by a column spares Spark from decoding each object to find its key. */
    private static <T> long totalOfGroups(Dataset<T> objects, String key, MapGroupsFunction<String, T, Long> checksum) {
        return total(
                objects.groupBy(key).as(Encoders.STRING(), objects.encoder()).mapGroups(checksum, Encoders.LONG()),
                col("value"));
    }

    @Override
    public long cachedBeans() {
        return countMatches(generate(Everyday.PEOPLE, PersonBean::of, Encoders.bean(PersonBean.class)));
    }

    /** Spark has no encoder for records, so their components become a row's. */
    @Override
    public long cachedRecords() {
        StructType schema =
                StructType.fromDDL("id BIGINT, name STRING, country STRING, age INT, balance DOUBLE, active BOOLEAN");
        return countMatches(generate(
                Everyday.PEOPLE,
                i -> {
                    Everyday.Person it = Everyday.person(i);
                    return RowFactory.create(it.id(), it.name(), it.country(), it.age(), it.balance(), it.active());
                },
                Encoders.row(schema)));
    }

    /** The filter is {@link Everyday#matches} as an expression, which reads three of the cached columns. */
    private static long countMatches(Dataset<?> people) {
        people.cache();
        long sum = 0;
        for (int filter = 0; filter < Everyday.FILTERS; filter++) {
            sum += people.filter(col("age")
                            .gt(10 * filter)
                            .and(col("balance").gt(1_000 * filter))
                            .and(col("country").notEqual(Everyday.country(filter))))
                    .count();
        }
        people.unpersist(false);
        return sum;
    }

    @Override
    @SuppressWarnings("unchecked")
    public long maps() {
        Encoder<Map<String, Object>> anyMap = Encoders.kryo((Class<Map<String, Object>>) (Class<?>) Map.class);
        Dataset<Tuple2<String, Map<String, Object>>> events = generate(
                JsonEvents.COUNT,
                i -> {
                    Map<String, Object> event = JsonEvents.parse(i);
                    return new Tuple2<>(JsonEvents.user(event), event);
                },
                Encoders.tuple(Encoders.STRING(), anyMap));
        return totalOfGroups(events, "_1", (user, group) -> {
            Iterator<Map<String, Object>> values = CollectionConverters.asJava(
                    CollectionConverters.asScala(group).map(Tuple2::_2));
            return JsonEvents.checksum(user, () -> values);
        });
    }

    @Override
    public long sets() {
        Column hashOfTags = longs("tags", (Seq<String> tags) -> (long) CollectionConverters.asJava(tags).stream()
                .mapToInt(String::hashCode)
                .sum());
        return total(
                indexes(Everyday.TAGGINGS)
                        .select(
                                strings(Everyday::tagged).as("user"),
                                strings(Everyday::tag).as("tag"))
                        .groupBy("user")
                        .agg(collect_set("tag").as("tags")),
                hashOf("user").multiply(hashOfTags));
    }

    @Override
    public long broadcast() {
        Broadcast<Map<String, Integer>> prices =
                JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(Everyday.prices());
        long sum = total(indexes(Everyday.LOOKUPS), longs("id", (Long i) ->
                (long) prices.value().getOrDefault(Everyday.product(i), 0)));
        prices.destroy();
        return sum;
    }

    @Override
    public long urls() {
        MapPartitionsFunction<Row, long[]> hash =
                part -> List.of(Workloads.orderedHash(part, url -> url.getInt(0) + url.getLong(1)))
                        .iterator();
        return Workloads.joinOrderedHashes(indexes(Everyday.URLS)
                .withColumn("url", strings(Everyday::url))
                .sort("url")
                .select(call_function("octet_length", col("url")), col("id"))
                .mapPartitions(hash, spark.implicits().newLongArrayEncoder())
                .collectAsList());
    }

    @Override
    public long kMeans() {
        Encoder<double[]> doubles = spark.implicits().newDoubleArrayEncoder();
        Dataset<double[]> points =
                generate(Everyday.POINTS, Everyday::point, doubles).cache();
        double[][] centres = Everyday.firstCentres();
        Column[] sums = IntStream.rangeClosed(0, centres[0].length)
                .mapToObj(i -> sum(col("_2").getItem(i)))
                .toArray(Column[]::new);
        MapFunction<double[], Tuple2<Integer, double[]>> assign =
                point -> new Tuple2<>(Everyday.nearest(centres, point), Everyday.counted(point));
        for (int round = 0; round < Everyday.KMEANS_ROUNDS; round++) {
            points.map(assign, Encoders.tuple(Encoders.INT(), doubles))
                    .groupBy("_1")
                    .agg(call_function("array", sums))
                    .as(Encoders.tuple(Encoders.INT(), doubles))
                    .collectAsList()
                    .forEach(sum -> centres[sum._1()] = Everyday.mean(sum._2()));
        }
        points.unpersist(false);
        return Arrays.deepHashCode(centres);
    }

    @Override
    public long collect() {
        return generate(Everyday.COLLECTED, PersonBean::of, Encoders.bean(PersonBean.class)).collectAsList().stream()
                .mapToLong(PersonBean::checksum)
                .sum();
    }

    /** A filter in place of the conditional sum would be pushed down, and split each line a second time. */
    @Override
    public long log() throws IOException {
        Column fields = col("fields");
        return total(
                spark.read()
                        .text(Everyday.log().toUri().toString())
                        .select(split(col("value"), " ").as("fields"))
                        .groupBy(fields.getItem(6).as("path"))
                        .agg(sum(when(
                                        fields.getItem(8).equalTo("200"),
                                        fields.getItem(9).cast(LongType)))
                                .as("bytes")),
                hashOf("path").multiply(col("bytes")));
    }

    @Override
    public long orders() {
        return totalOfGroups(
                generate(Everyday.ORDERS, OrderBean::of, Encoders.bean(OrderBean.class)),
                "customer",
                (customer, orders) -> OrderBean.checksum(() -> orders));
    }

    /** The key's fields are columns. */
    @Override
    public long keyClass() {
        Dataset<Tuple2<String, Integer>> visits = generate(
                Everyday.VISITS,
                i -> {
                    Everyday.Visit visit = Everyday.visit(i);
                    return new Tuple2<>(visit.site(), visit.day());
                },
                Encoders.tuple(Encoders.STRING(), Encoders.INT()));
        UDF2<String, Integer, Long> hash = (site, day) -> (long) new Everyday.Visit(site, day).hashCode();
        return total(
                visits.groupBy("_1", "_2").count(),
                udf(hash, LongType)
                        .apply(col("_1"), col("_2"))
                        .multiply(col("count"))
                        .multiply(col("count")));
    }

    @Override
    public long join() {
        Dataset<Row> accounts = indexes(Everyday.ACCOUNTS)
                .select(
                        strings(Everyday::account).as("account"),
                        strings(Everyday::email).as("email"));
        return total(
                indexes(Everyday.CLICKS)
                        .withColumn("account", strings(Everyday::clicker))
                        .join(accounts.hint("shuffle_hash"), "account"),
                col("id").multiply(hashOf("email")));
    }

    @Override
    public long distinct() {
        return total(
                indexes(Everyday.EMAILS)
                        .select(strings(Everyday::email).as("email"))
                        .distinct(),
                hashOf("email"));
    }

    @Override
    public long pageRank() {
        Dataset<Row> links = indexes(Everyday.LINKS)
                .select(
                        longs("id", Everyday::linkSource).as("page"),
                        longs("id", Everyday::linkTarget).as("target"))
                .groupBy("page")
                .agg(collect_list("target").as("targets"))
                .cache();
        Dataset<Row> ranks = links.select(col("page"), lit(Everyday.FIRST_RANK).as("rank"));
        for (int round = 0; round < Everyday.PAGERANK_ROUNDS; round++) {
            ranks = links.join(ranks.hint("shuffle_hash"), "page")
                    .withColumn("share", call_function("div", col("rank"), size(col("targets"))))
                    .select(explode(col("targets")).as("page"), col("share"))
                    .groupBy("page")
                    .agg(sum("share").as("received"))
                    .select(col("page"), longs("received", Everyday::dampedRank).as("rank"));
        }
        long sum = total(ranks, col("page").multiply(col("rank")));
        links.unpersist(false);
        return sum;
    }
}
