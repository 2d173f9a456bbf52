package io.dispatchery.benchmarks;

import static io.dispatchery.benchmarks.Workloads.PARTITIONS;

import io.dispatchery.client.Broadcast;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Pair;
import io.dispatchery.client.PairDataset;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/** The {@link Everyday} jobs through Dispatchery's front door. */
record EverydayJobs(Dispatchery cluster) implements EverydaySuite {
    private Dataset<Long> indexes(long count) {
        return cluster.range(count, PARTITIONS);
    }

    @Override
    public long cachedBeans() {
        Dataset<PersonBean> people =
                indexes(Everyday.PEOPLE).map(PersonBean::of).cache();
        long sum = 0;
        for (int i = 0; i < Everyday.FILTERS; i++) {
            int filter = i;
            sum += people.filter(it -> Everyday.matches(filter, it.getAge(), it.getBalance(), it.getCountry()))
                    .count();
        }
        people.uncache();
        return sum;
    }

    @Override
    public long cachedRecords() {
        Dataset<Everyday.Person> people =
                indexes(Everyday.PEOPLE).map(Everyday::person).cache();
        long sum = 0;
        for (int i = 0; i < Everyday.FILTERS; i++) {
            int filter = i;
            sum += people.filter(it -> Everyday.matches(filter, it.age(), it.balance(), it.country()))
                    .count();
        }
        people.uncache();
        return sum;
    }

    @Override
    public long maps() {
        return indexes(JsonEvents.COUNT)
                .map(JsonEvents::parse)
                .mapToPair(event -> new Pair<>(JsonEvents.user(event), event))
                .groupByKey(PARTITIONS)
                .map(group -> JsonEvents.checksum(group.key(), group.value()))
                .reduce(Long::sum);
    }

    @Override
    public long sets() {
        return indexes(Everyday.TAGGINGS)
                .mapToPair(i -> new Pair<>(Everyday.tagged(i), Everyday.tag(i)))
                .<HashSet<String>>aggregateByKey(
                        HashSet::new,
                        (tags, tag) -> {
                            tags.add(tag);
                            return tags;
                        },
                        (tags, more) -> {
                            tags.addAll(more);
                            return tags;
                        },
                        PARTITIONS)
                .map(pair -> (long) pair.key().hashCode() * pair.value().hashCode())
                .reduce(Long::sum);
    }

    @Override
    public long broadcast() {
        try (Broadcast<Map<String, Integer>> prices = cluster.broadcast(Everyday.prices())) {
            return indexes(Everyday.LOOKUPS)
                    .map(i -> (long) prices.value().getOrDefault(Everyday.product(i), 0))
                    .reduce(Long::sum);
        }
    }

    @Override
    public long urls() {
        return Workloads.joinOrderedHashes(indexes(Everyday.URLS)
                .mapToPair(i -> new Pair<>(Everyday.url(i), i))
                .sortByKey(PARTITIONS)
                .mapPartitions(part -> List.of(
                                Workloads.orderedHash(part, url -> url.key().length() + url.value()))
                        .iterator())
                .collect());
    }

    @Override
    public long kMeans() {
        Dataset<double[]> points = indexes(Everyday.POINTS).map(Everyday::point).cache();
        double[][] centres = Everyday.firstCentres();
        for (int round = 0; round < Everyday.KMEANS_ROUNDS; round++) {
            points.mapToPair(point -> new Pair<>(Everyday.nearest(centres, point), Everyday.counted(point)))
                    .reduceByKey(Everyday::plus, PARTITIONS)
                    .collect()
                    .forEach(sum -> centres[sum.key()] = Everyday.mean(sum.value()));
        }
        points.uncache();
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
        return cluster.textFile(Everyday.log())
                .map(line -> line.split(" "))
                .filter(fields -> fields[8].equals("200"))
                .mapToPair(fields -> new Pair<>(fields[6], Long.parseLong(fields[9])))
                .reduceByKey(Long::sum, PARTITIONS)
                .map(pair -> pair.key().hashCode() * pair.value())
                .reduce(Long::sum);
    }

    @Override
    public long orders() {
        return indexes(Everyday.ORDERS)
                .map(OrderBean::of)
                .mapToPair(order -> new Pair<>(order.getCustomer(), order))
                .groupByKey(PARTITIONS)
                .map(group -> OrderBean.checksum(group.value()))
                .reduce(Long::sum);
    }

    @Override
    public long keyClass() {
        return indexes(Everyday.VISITS)
                .mapToPair(i -> new Pair<>(Everyday.visit(i), 1L))
                .reduceByKey(Long::sum, PARTITIONS)
                .map(pair -> pair.key().hashCode() * pair.value() * pair.value())
                .reduce(Long::sum);
    }

    @Override
    public long join() {
        PairDataset<String, String> accounts =
                indexes(Everyday.ACCOUNTS).mapToPair(i -> new Pair<>(Everyday.account(i), Everyday.email(i)));
        return indexes(Everyday.CLICKS)
                .mapToPair(i -> new Pair<>(Everyday.clicker(i), i))
                .join(accounts, PARTITIONS)
                .map(pair -> pair.value().key() * pair.value().value().hashCode())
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
        PairDataset<Long, List<Long>> links = indexes(Everyday.LINKS)
                .mapToPair(i -> new Pair<>(Everyday.linkSource(i), Everyday.linkTarget(i)))
                .groupByKey(PARTITIONS)
                .cache();
        PairDataset<Long, Long> ranks = links.mapValues(targets -> Everyday.FIRST_RANK);
        for (int round = 0; round < Everyday.PAGERANK_ROUNDS; round++) {
            ranks = links.join(ranks, PARTITIONS)
                    .flatMapToPair(page -> {
                        List<Long> targets = page.value().key();
                        List<Pair<Long, Long>> shares = new ArrayList<>();
                        targets.forEach(target ->
                                shares.add(new Pair<>(target, page.value().value() / targets.size())));
                        return shares;
                    })
                    .reduceByKey(Long::sum, PARTITIONS)
                    .mapValues(Everyday::dampedRank);
        }
        long sum = ranks.map(rank -> rank.key() * rank.value()).reduce(Long::sum);
        links.uncache();
        return sum;
    }
}
