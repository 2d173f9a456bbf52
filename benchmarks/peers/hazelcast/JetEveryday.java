package io.dispatchery.benchmarks;

import static com.hazelcast.jet.Util.entry;
import static com.hazelcast.jet.aggregate.AggregateOperations.counting;
import static com.hazelcast.jet.aggregate.AggregateOperations.mapping;
import static com.hazelcast.jet.aggregate.AggregateOperations.pickAny;
import static com.hazelcast.jet.aggregate.AggregateOperations.summingLong;
import static com.hazelcast.jet.aggregate.AggregateOperations.toList;
import static com.hazelcast.jet.aggregate.AggregateOperations.toSet;

import com.hazelcast.aggregation.Aggregator;
import com.hazelcast.aggregation.Aggregators;
import com.hazelcast.collection.IList;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.ComparatorEx;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.function.ToLongFunctionEx;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.accumulator.LongAccumulator;
import com.hazelcast.jet.aggregate.AggregateOperation;
import com.hazelcast.jet.datamodel.Tuple2;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.JoinClause;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.ServiceFactories;
import com.hazelcast.jet.pipeline.Sink;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.SourceBuilder;
import com.hazelcast.jet.pipeline.file.FileSources;
import com.hazelcast.map.IMap;
import com.hazelcast.query.Predicate;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Map.Entry;
import java.util.function.IntFunction;
import java.util.stream.LongStream;

/** The {@link Everyday} jobs as Jet's light jobs. A cache is an {@link IMap} of objects, which is queried in place. */
record JetEveryday(HazelcastInstance hazelcast) implements EverydaySuite {
    private static BatchStage<Long> indexes(long count) {
        return indexes(Pipeline.create(), count);
    }

    private static BatchStage<Long> indexes(Pipeline pipeline, long count) {
        return pipeline.readFrom(SourceBuilder.batch("indexes", member -> {
                    long part = member.globalProcessorIndex();
                    int parts = member.totalParallelism();
                    return LongStream.range(count * part / parts, count * (part + 1) / parts)
                            .iterator();
                })
                .<Long>fillBufferFn((indexes, buffer) -> {
                    for (int i = 0; i < 1_024 && indexes.hasNext(); i++) {
                        buffer.add(indexes.next());
                    }
                    if (!indexes.hasNext()) {
                        buffer.close();
                    }
                })
                .distributed(1)
                .build());
    }

    private <T> void run(BatchStage<T> stage, Sink<? super T> sink) {
        hazelcast.getJet().newLightJob(stage.writeTo(sink).getPipeline()).join();
    }

    private <T> List<T> results(BatchStage<T> stage) {
        IList<T> list = hazelcast.getList("results");
        run(stage, Sinks.list(list));
        List<T> results = list.subList(0, list.size());
        list.destroy();
        return results;
    }

    /** Jet's own sum refuses to overflow, and checksums do. */
    private <T> long total(BatchStage<T> stage, ToLongFunctionEx<T> value) {
        return results(stage.aggregate(AggregateOperation.withCreate(LongAccumulator::new)
                        .<T>andAccumulate((sum, item) -> sum.addAllowingOverflow(value.applyAsLong(item)))
                        .andCombine(LongAccumulator::addAllowingOverflow)
                        .andExportFinish(LongAccumulator::get)))
                .get(0);
    }

    private <T> IMap<Long, T> cache(long count, FunctionEx<Long, T> generator) {
        IMap<Long, T> cache = hazelcast.getMap("cache");
        run(indexes(count), Sinks.map(cache, i -> i, generator));
        return cache;
    }

    private static <T> long countMatches(IMap<Long, T> people, IntFunction<Predicate<Long, T>> filters) {
        long sum = 0;
        for (int filter = 0; filter < Everyday.FILTERS; filter++) {
            sum += people.aggregate(Aggregators.count(), filters.apply(filter));
        }
        people.destroy();
        return sum;
    }

    @Override
    public long cachedBeans() {
        return countMatches(cache(Everyday.PEOPLE, PersonBean::of), filter -> entry -> {
            PersonBean it = entry.getValue();
            return Everyday.matches(filter, it.getAge(), it.getBalance(), it.getCountry());
        });
    }

    @Override
    public long cachedRecords() {
        return countMatches(cache(Everyday.PEOPLE, Everyday::person), filter -> entry -> {
            Everyday.Person it = entry.getValue();
            return Everyday.matches(filter, it.age(), it.balance(), it.country());
        });
    }

    @Override
    public long maps() {
        return total(
                indexes(JsonEvents.COUNT)
                        .map(JsonEvents::parse)
                        .groupingKey(JsonEvents::user)
                        .aggregate(toList()),
                group -> JsonEvents.checksum(group.getKey(), group.getValue()));
    }

    @Override
    public long sets() {
        return total(
                indexes(Everyday.TAGGINGS)
                        .map(i -> entry(Everyday.tagged(i), Everyday.tag(i)))
                        .groupingKey(Entry::getKey)
                        .aggregate(mapping(Entry<String, String>::getValue, toSet())),
                tags -> (long) tags.getKey().hashCode() * tags.getValue().hashCode());
    }

    /** The table is stored as one value, which each member fetches once. */
    @Override
    public long broadcast() {
        IMap<String, Map<String, Integer>> values = hazelcast.getMap("broadcast");
        values.set("prices", Everyday.prices());
        long sum = total(
                indexes(Everyday.LOOKUPS)
                        .mapUsingService(
                                ServiceFactories.sharedService(member -> member.hazelcastInstance()
                                        .<String, Map<String, Integer>>getMap("broadcast")
                                        .get("prices")),
                                (prices, i) -> prices.getOrDefault(Everyday.product(i), 0)),
                Integer::longValue);
        values.destroy();
        return sum;
    }

    /** Jet merges what the members have sorted on one of them, so the other's hash stays empty. */
    @Override
    public long urls() {
        return results(indexes(Everyday.URLS)
                        .map(i -> entry(Everyday.url(i), i))
                        .sort(ComparatorEx.comparing(Entry<String, Long>::getKey))
                        .aggregate(AggregateOperation.withCreate(LongAccumulator::new)
                                .<Entry<String, Long>>andAccumulate((hash, url) -> hash.set(Workloads.nextOrderedHash(
                                        hash.get(), url.getKey().length() + url.getValue())))
                                .andCombine(LongAccumulator::addAllowingOverflow)
                                .andExportFinish(LongAccumulator::get)))
                .get(0);
    }

    /** Sums the points that are nearest to each centre. */
    private record NearestSums(double[][] centres, Map<Integer, double[]> sums)
            implements Aggregator<Entry<Long, double[]>, Map<Integer, double[]>> {
        @Override
        public void accumulate(Entry<Long, double[]> entry) {
            double[] point = entry.getValue();
            sums.merge(Everyday.nearest(centres, point), Everyday.counted(point), Everyday::plus);
        }

        @Override
        public void combine(Aggregator other) {
            ((NearestSums) other).sums.forEach((centre, sum) -> sums.merge(centre, sum, Everyday::plus));
        }

        @Override
        public Map<Integer, double[]> aggregate() {
            return sums;
        }
    }

    @Override
    public long kMeans() {
        IMap<Long, double[]> points = cache(Everyday.POINTS, Everyday::point);
        double[][] centres = Everyday.firstCentres();
        for (int round = 0; round < Everyday.KMEANS_ROUNDS; round++) {
            points.aggregate(new NearestSums(centres, new HashMap<>()))
                    .forEach((centre, sum) -> centres[centre] = Everyday.mean(sum));
        }
        points.destroy();
        return Arrays.deepHashCode(centres);
    }

    @Override
    public long collect() {
        return results(indexes(Everyday.COLLECTED).map(PersonBean::of)).stream()
                .mapToLong(PersonBean::checksum)
                .sum();
    }

    /** Jet does not split a file: one member reads it. */
    @Override
    public long log() throws IOException {
        Path log = Everyday.log();
        return total(
                Pipeline.create()
                        .readFrom(FileSources.files(log.getParent().toString())
                                .glob(log.getFileName().toString())
                                .sharedFileSystem(true)
                                .build())
                        .map(line -> line.split(" "))
                        .filter(fields -> fields[8].equals("200"))
                        .groupingKey(fields -> fields[6])
                        .aggregate(summingLong(fields -> Long.parseLong(fields[9]))),
                path -> path.getKey().hashCode() * path.getValue());
    }

    @Override
    public long orders() {
        return total(
                indexes(Everyday.ORDERS)
                        .map(OrderBean::of)
                        .groupingKey(OrderBean::getCustomer)
                        .aggregate(toList()),
                group -> OrderBean.checksum(group.getValue()));
    }

    @Override
    public long keyClass() {
        return total(
                indexes(Everyday.VISITS)
                        .map(Everyday::visit)
                        .groupingKey(visit -> visit)
                        .aggregate(counting()),
                count -> count.getKey().hashCode() * count.getValue() * count.getValue());
    }

    @Override
    public long join() {
        Pipeline pipeline = Pipeline.create();
        BatchStage<Entry<String, String>> accounts =
                indexes(pipeline, Everyday.ACCOUNTS).map(i -> entry(Everyday.account(i), Everyday.email(i)));
        return total(
                indexes(pipeline, Everyday.CLICKS)
                        .innerHashJoin(
                                accounts,
                                JoinClause.joinMapEntries(Everyday::clicker),
                                (click, email) -> click * email.hashCode()),
                Long::longValue);
    }

    @Override
    public long distinct() {
        return total(indexes(Everyday.EMAILS).map(Everyday::email).distinct(), String::hashCode);
    }

    /** Jet has no loops, so the rounds are stages of one job. A page is its targets and its rank. */
    @Override
    public long pageRank() {
        BatchStage<Entry<Long, List<Long>>> links = indexes(Everyday.LINKS)
                .groupingKey(Everyday::linkSource)
                .aggregate(mapping(Everyday::linkTarget, toList()));
        BatchStage<Entry<Long, Tuple2<List<Long>, Long>>> pages =
                links.map(page -> entry(page.getKey(), Tuple2.tuple2(page.getValue(), Everyday.FIRST_RANK)));
        for (int round = 0; round < Everyday.PAGERANK_ROUNDS; round++) {
            BatchStage<Entry<Long, Long>> shares = pages.flatMap(page -> {
                List<Long> targets = page.getValue().f0();
                Long share = page.getValue().f1() / targets.size();
                return Traversers.traverseIterable(targets).map(target -> entry(target, share));
            });
            pages = links.groupingKey(Entry::getKey)
                    .aggregate2(
                            mapping(Entry<Long, List<Long>>::getValue, pickAny()),
                            shares.groupingKey(Entry::getKey),
                            summingLong(Entry<Long, Long>::getValue).andThen(Everyday::dampedRank));
        }
        return total(pages, page -> page.getKey() * page.getValue().f1());
    }
}
