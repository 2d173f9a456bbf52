package io.dispatchery.benchmarks;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.PairFunction;
import scala.Tuple2;

/** The workloads on Spark's RDD API, with Kryo on and the UI off. Arguments: mode, workloads. */
public final class SparkPeer {
    public static void main(String[] args) throws Exception {
        boolean local = args[0].equals("local");
        SparkConf conf = new SparkConf()
                .setAppName("peer")
                .setMaster(local ? "local[2]" : "local-cluster[2,1,2048]")
                .set("spark.executor.memory", "2g")
                .set("spark.executor.extraClassPath", System.getProperty("peer.classes"))
                .set("spark.driver.host", "127.0.0.1")
                .set("spark.ui.enabled", "false")
                .set("spark.locality.wait", "0")
                .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
        try (JavaSparkContext spark = new JavaSparkContext(conf)) {
            while (!local && spark.sc().getExecutorIds().size() < 2) {
                Thread.sleep(5);
            }
            tasks(spark, 2);
            Workloads.reportStart();
            for (String name : List.of(args).subList(1, args.length)) {
                switch (name) {
                    case "start" -> {}
                    case "tasks" -> Workloads.time(name, () -> tasks(spark, Workloads.TASKS));
                    case "call" -> Workloads.latency(name, Workloads.CALLS, () -> tasks(spark, 1));
                    case "stages" -> Workloads.latency(name, 200, () -> reduce(spark, 400, 100, 4));
                    case "reduce" ->
                        Workloads.time(
                                name,
                                () -> reduce(
                                        spark, Workloads.REDUCE_RECORDS, Workloads.REDUCE_KEYS, Workloads.PARTITIONS));
                    case "sort" -> Workloads.time(name, () -> sort(spark));
                    case "wide" -> Workloads.time(name, () -> wide(spark));
                    case "strings" -> Workloads.time(name, () -> strings(spark));
                    case "records" -> Workloads.time(name, () -> records(spark));
                    case "uneven" ->
                        Workloads.time(
                                name,
                                () -> indexes(spark, Workloads.UNEVEN_TASKS)
                                        .map(i -> Workloads.unevenWork(i))
                                        .reduce(Long::sum));
                    default -> Workloads.time(name, new SparkEveryday(spark).named(name));
                }
            }
        }
    }

    private static long tasks(JavaSparkContext spark, int count) {
        return indexes(spark, count).map(i -> i + 1L).collect().stream()
                .mapToLong(n -> n)
                .sum();
    }

    private static long reduce(JavaSparkContext spark, long records, long keys, int partitions) {
        return pairs(spark, records, partitions, i -> new Tuple2<>(Workloads.mix(i) % keys, 1L))
                .reduceByKey(Long::sum, partitions)
                .map(pair -> pair._1() * pair._2() * pair._2())
                .reduce(Long::sum);
    }

    private static long strings(JavaSparkContext spark) {
        return pairs(spark, Workloads.GENERAL_RECORDS, Workloads.PARTITIONS, i -> new Tuple2<>(Workloads.word(i), 1L))
                .reduceByKey(Long::sum, Workloads.PARTITIONS)
                .map(pair -> pair._1().hashCode() * pair._2())
                .reduce(Long::sum);
    }

    /** {@link Workloads.Total} as a plain class, since Spark's Kryo refuses records. */
    private static final class Total {
        final long count;
        final long sum;
        final String label;

        Total(long count, long sum, String label) {
            this.count = count;
            this.sum = sum;
            this.label = label;
        }

        Total plus(Total other) {
            return new Total(count + other.count, sum + other.sum, label);
        }
    }

    private static long records(JavaSparkContext spark) {
        return pairs(
                        spark,
                        Workloads.GENERAL_RECORDS,
                        Workloads.PARTITIONS,
                        i -> new Tuple2<>(Workloads.mix(i) % Workloads.GENERAL_KEYS, new Total(1, i % 1_000, "label")))
                .reduceByKey(Total::plus, Workloads.PARTITIONS)
                .map(pair -> pair._1() * pair._2().count + pair._2().sum)
                .reduce(Long::sum);
    }

    private static long sort(JavaSparkContext spark) {
        List<long[]> parts = pairs(
                        spark,
                        Workloads.SORT_RECORDS,
                        Workloads.PARTITIONS,
                        i -> new Tuple2<>(Workloads.mix(i), Workloads.sortValue(Workloads.mix(i))))
                .sortByKey(true, Workloads.PARTITIONS)
                .mapPartitions(part -> List.of(Workloads.orderedHash(part, record -> record._1() + record._2()[0]))
                        .iterator())
                .collect();
        return Workloads.joinOrderedHashes(parts);
    }

    private static long wide(JavaSparkContext spark) {
        return pairs(spark, Workloads.WIDE_RECORDS, Workloads.WIDE_PARTITIONS, i -> new Tuple2<>(Workloads.mix(i), i))
                .partitionBy(new HashPartitioner(Workloads.WIDE_PARTITIONS))
                .map(pair -> pair._1() ^ pair._2())
                .fold(0L, Long::sum);
    }

    private static JavaRDD<Integer> indexes(JavaSparkContext spark, int count) {
        return spark.parallelize(IntStream.range(0, count).boxed().toList(), count);
    }

    private static <K, V> JavaPairRDD<K, V> pairs(
            JavaSparkContext spark, long records, int partitions, PairFunction<Long, K, V> pair) {
        return range(spark, records, partitions).mapToPair(pair);
    }

    static JavaRDD<Long> range(JavaSparkContext spark, long records, int partitions) {
        return indexes(spark, partitions)
                .flatMap(p -> LongStream.range(records * p / partitions, records * (p + 1) / partitions)
                        .iterator());
    }
}
