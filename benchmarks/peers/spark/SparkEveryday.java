package io.dispatchery.benchmarks;

import static io.dispatchery.benchmarks.Workloads.PARTITIONS;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import scala.Tuple2;

/** The {@link Everyday} jobs on Spark's RDD API. Its caches hold objects, as they do by default. */
record SparkEveryday(JavaSparkContext spark) implements EverydaySuite {
    private JavaRDD<Long> indexes(long count) {
        return SparkPeer.range(spark, count, PARTITIONS);
    }

    @Override
    public long cachedBeans() {
        JavaRDD<PersonBean> people =
                indexes(Everyday.PEOPLE).map(PersonBean::of).cache();
        long sum = 0;
        for (int i = 0; i < Everyday.FILTERS; i++) {
            int filter = i;
            sum += people.filter(it -> Everyday.matches(filter, it.getAge(), it.getBalance(), it.getCountry()))
                    .count();
        }
        people.unpersist(false);
        return sum;
    }

    @Override
    public long cachedRecords() {
        JavaRDD<Everyday.Person> people =
                indexes(Everyday.PEOPLE).map(Everyday::person).cache();
        long sum = 0;
        for (int i = 0; i < Everyday.FILTERS; i++) {
            int filter = i;
            sum += people.filter(it -> Everyday.matches(filter, it.age(), it.balance(), it.country()))
                    .count();
        }
        people.unpersist(false);
        return sum;
    }

    @Override
    public long maps() {
        return indexes(JsonEvents.COUNT)
                .map(JsonEvents::parse)
                .mapToPair(event -> new Tuple2<>(JsonEvents.user(event), event))
                .groupByKey(PARTITIONS)
                .map(group -> JsonEvents.checksum(group._1(), group._2()))
                .reduce(Long::sum);
    }

    @Override
    public long sets() {
        return indexes(Everyday.TAGGINGS)
                .mapToPair(i -> new Tuple2<>(Everyday.tagged(i), Everyday.tag(i)))
                .aggregateByKey(
                        new HashSet<String>(),
                        PARTITIONS,
                        (tags, tag) -> {
                            tags.add(tag);
                            return tags;
                        },
                        (tags, more) -> {
                            tags.addAll(more);
                            return tags;
                        })
                .map(pair -> (long) pair._1().hashCode() * pair._2().hashCode())
                .reduce(Long::sum);
    }

    @Override
    public long broadcast() {
        Broadcast<Map<String, Integer>> prices = spark.broadcast(Everyday.prices());
        long sum = indexes(Everyday.LOOKUPS)
                .map(i -> (long) prices.value().getOrDefault(Everyday.product(i), 0))
                .reduce(Long::sum);
        prices.destroy();
        return sum;
    }

    @Override
    public long urls() {
        return Workloads.joinOrderedHashes(indexes(Everyday.URLS)
                .mapToPair(i -> new Tuple2<>(Everyday.url(i), i))
                .sortByKey(true, PARTITIONS)
                .mapPartitions(part -> List.of(
                                Workloads.orderedHash(part, url -> url._1().length() + url._2()))
                        .iterator())
                .collect());
    }

    @Override
    public long kMeans() {
        JavaRDD<double[]> points = indexes(Everyday.POINTS).map(Everyday::point).cache();
        double[][] centres = Everyday.firstCentres();
        for (int round = 0; round < Everyday.KMEANS_ROUNDS; round++) {
            points.mapToPair(point -> new Tuple2<>(Everyday.nearest(centres, point), Everyday.counted(point)))
                    .reduceByKey(Everyday::plus, PARTITIONS)
                    .collect()
                    .forEach(sum -> centres[sum._1()] = Everyday.mean(sum._2()));
        }
        points.unpersist(false);
        return Arrays.deepHashCode(centres);
    }

    @Override
    public long collect() {
        return indexes(Everyday.COLLECTED).map(PersonBean::of).collect().stream()
                .mapToLong(PersonBean::checksum)
                .sum();
    }

    @Override
    public long log() throws IOException {
        return spark.textFile(Everyday.log().toUri().toString())
                .map(line -> line.split(" "))
                .filter(fields -> fields[8].equals("200"))
                .mapToPair(fields -> new Tuple2<>(fields[6], Long.parseLong(fields[9])))
                .reduceByKey(Long::sum, PARTITIONS)
                .map(pair -> pair._1().hashCode() * pair._2())
                .reduce(Long::sum);
    }

    @Override
    public long orders() {
        return indexes(Everyday.ORDERS)
                .map(OrderBean::of)
                .mapToPair(order -> new Tuple2<>(order.getCustomer(), order))
                .groupByKey(PARTITIONS)
                .map(group -> OrderBean.checksum(group._2()))
                .reduce(Long::sum);
    }

    @Override
    public long keyClass() {
        return indexes(Everyday.VISITS)
                .mapToPair(i -> new Tuple2<>(Everyday.visit(i), 1L))
                .reduceByKey(Long::sum, PARTITIONS)
                .map(pair -> pair._1().hashCode() * pair._2() * pair._2())
                .reduce(Long::sum);
    }

    @Override
    public long join() {
        JavaPairRDD<String, String> accounts =
                indexes(Everyday.ACCOUNTS).mapToPair(i -> new Tuple2<>(Everyday.account(i), Everyday.email(i)));
        return indexes(Everyday.CLICKS)
                .mapToPair(i -> new Tuple2<>(Everyday.clicker(i), i))
                .join(accounts, PARTITIONS)
                .map(pair -> pair._2()._1() * pair._2()._2().hashCode())
                .reduce(Long::sum);
    }

    @Override
    public long distinct() {
        return indexes(Everyday.EMAILS)
                .map(Everyday::email)
                .distinct(PARTITIONS)
                .map(email -> (long) email.hashCode())
                .reduce(Long::sum);
    }

    @Override
    public long pageRank() {
        JavaPairRDD<Long, Iterable<Long>> links = indexes(Everyday.LINKS)
                .mapToPair(i -> new Tuple2<>(Everyday.linkSource(i), Everyday.linkTarget(i)))
                .groupByKey(PARTITIONS)
                .cache();
        JavaPairRDD<Long, Long> ranks = links.mapValues(targets -> Everyday.FIRST_RANK);
        for (int round = 0; round < Everyday.PAGERANK_ROUNDS; round++) {
            ranks = links.join(ranks, PARTITIONS)
                    .flatMapToPair(page -> {
                        int count = 0;
                        for (long target : page._2()._1()) {
                            count++;
                        }
                        List<Tuple2<Long, Long>> shares = new ArrayList<>();
                        for (Long target : page._2()._1()) {
                            shares.add(new Tuple2<>(target, page._2()._2() / count));
                        }
                        return shares.iterator();
                    })
                    .reduceByKey(Long::sum, PARTITIONS)
                    .mapValues(Everyday::dampedRank);
        }
        long sum = ranks.map(rank -> rank._1() * rank._2()).reduce(Long::sum);
        links.unpersist(false);
        return sum;
    }
}
