package io.dispatchery.benchmarks;

import static org.apache.flink.api.common.typeinfo.Types.INT;
import static org.apache.flink.api.common.typeinfo.Types.LONG;
import static org.apache.flink.api.common.typeinfo.Types.STRING;
import static org.apache.flink.api.common.typeinfo.Types.TUPLE;

import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.api.java.typeutils.TupleTypeInfo;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.streaming.api.datastream.CachedDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.GlobalWindows;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;
import org.apache.flink.util.function.SerializableFunction;
import org.apache.flink.util.function.ThrowingRunnable;

/** The {@link Everyday} jobs on Flink's DataStream API in batch mode. Only the maps of {@code maps} need Kryo. */
record FlinkEveryday(Configuration settings) implements EverydaySuite {
    private static final TypeInformation<long[]> LONGS = PrimitiveArrayTypeInfo.LONG_PRIMITIVE_ARRAY_TYPE_INFO;
    private static final TypeInformation<double[]> DOUBLES = PrimitiveArrayTypeInfo.DOUBLE_PRIMITIVE_ARRAY_TYPE_INFO;
    private static final MapSerializer<String, Integer> PRICES =
            new MapSerializer<>(StringSerializer.INSTANCE, IntSerializer.INSTANCE);

    private interface Merge<V> extends BinaryOperator<V>, Serializable {}

    private StreamExecutionEnvironment environment() {
        return new StreamExecutionEnvironment(settings);
    }

    private <T> SingleOutputStreamOperator<T> generate(
            long count, MapFunction<Long, T> generator, TypeInformation<T> type) {
        return environment().fromSequence(0, count - 1).map(generator, type);
    }

    private static <K, V> TypeInformation<Tuple2<K, V>> pairOf(TypeInformation<K> key, TypeInformation<V> value) {
        return TUPLE(key, value);
    }

    private static <T> List<T> results(DataStream<T> stream) throws Exception {
        List<T> results = new ArrayList<>();
        try (CloseableIterator<T> iterator = stream.executeAndCollect()) {
            iterator.forEachRemaining(results::add);
        }
        return results;
    }

    private static <T> long total(DataStream<T> stream, SerializableFunction<T, Long> value) throws Exception {
        PartitionFold<T, long[], Long> sums = new PartitionFold<>(
                new long[1], (sum, record) -> sum[0] += value.apply(record), sum -> Stream.of(sum[0]));
        return results(stream.transform("sum", LONG, sums)).stream()
                .mapToLong(sum -> sum)
                .sum();
    }

    private static <K, V> KeyedStream<Tuple2<K, V>, K> byKey(DataStream<Tuple2<K, V>> pairs) {
        return pairs.keyBy(pair -> pair.f0, ((TupleTypeInfo<?>) pairs.getType()).<K>getTypeAt(0));
    }

    private static <K, V> Stream<Tuple2<K, V>> pairs(Map<K, V> map) {
        return map.entrySet().stream().map(entry -> Tuple2.of(entry.getKey(), entry.getValue()));
    }

    /** Merges the values of each key within a partition. The DataStream API does not do that before a shuffle. */
    private static <K, V> DataStream<Tuple2<K, V>> combine(DataStream<Tuple2<K, V>> pairs, Merge<V> merge) {
        PartitionFold<Tuple2<K, V>, Map<K, V>, Tuple2<K, V>> combiner = new PartitionFold<>(
                new HashMap<>(), (map, pair) -> map.merge(pair.f0, pair.f1, merge), FlinkEveryday::pairs);
        return pairs.transform("combine", pairs.getType(), combiner);
    }

    private static <K, V> DataStream<Tuple2<K, V>> reduceByKey(DataStream<Tuple2<K, V>> pairs, Merge<V> merge) {
        return byKey(combine(pairs, merge))
                .reduce((first, second) -> Tuple2.of(first.f0, merge.apply(first.f1, second.f1)));
    }

    private static <T> long totalOfGroups(
            DataStream<T> records,
            KeySelector<T, String> key,
            SerializableFunction<Tuple2<String, Iterable<T>>, Long> checksum)
            throws Exception {
        return total(
                records.keyBy(key, STRING)
                        .window(GlobalWindows.createWithEndOfStreamTrigger())
                        .apply((name, window, group, out) -> out.collect(checksum.apply(Tuple2.of(name, group))), LONG),
                sum -> sum);
    }

    /** Runs a job whose two tasks exchange records as they run, so that it needs both slots at once. */
    void awaitWorkers() throws Exception {
        Configuration streaming = settings.clone();
        streaming.setString("execution.runtime-mode", "STREAMING");
        results(new FlinkEveryday(streaming).generate(2, i -> i, LONG));
    }

    /** Does not wait, as the other contenders do not: Flink confirms only with a TaskManager's next heartbeat. */
    private static void uncache(CachedDataStream<?> cached) {
        new Thread(ThrowingRunnable.unchecked(cached::invalidate)).start();
    }

    private static <T> long countMatches(CachedDataStream<T> people, IntFunction<FilterFunction<T>> filters)
            throws Exception {
        long sum = 0;
        for (int filter = 0; filter < Everyday.FILTERS; filter++) {
            sum += total(people.filter(filters.apply(filter)), person -> 1L);
        }
        uncache(people);
        return sum;
    }

    @Override
    public long cachedBeans() throws Exception {
        return countMatches(
                generate(Everyday.PEOPLE, PersonBean::of, Types.POJO(PersonBean.class))
                        .cache(),
                filter -> it -> Everyday.matches(filter, it.getAge(), it.getBalance(), it.getCountry()));
    }

    @Override
    public long cachedRecords() throws Exception {
        return countMatches(
                generate(Everyday.PEOPLE, Everyday::person, Types.POJO(Everyday.Person.class))
                        .cache(),
                filter -> it -> Everyday.matches(filter, it.age(), it.balance(), it.country()));
    }

    @Override
    @SuppressWarnings("unchecked")
    public long maps() throws Exception {
        TypeInformation<Map<String, Object>> anyMap = Types.GENERIC((Class<Map<String, Object>>) (Class<?>) Map.class);
        return totalOfGroups(
                generate(JsonEvents.COUNT, JsonEvents::parse, anyMap),
                JsonEvents::user,
                group -> JsonEvents.checksum(group.f0, group.f1));
    }

    @Override
    public long sets() throws Exception {
        PartitionFold<Tuple2<String, String>, Map<String, Set<String>>, Tuple2<String, Set<String>>> combiner =
                new PartitionFold<>(
                        new HashMap<>(),
                        (sets, pair) -> sets.computeIfAbsent(pair.f0, user -> new HashSet<>())
                                .add(pair.f1),
                        FlinkEveryday::pairs);
        return total(
                byKey(generate(
                                        Everyday.TAGGINGS,
                                        i -> Tuple2.of(Everyday.tagged(i), Everyday.tag(i)),
                                        pairOf(STRING, STRING))
                                .transform("combine", pairOf(STRING, Types.SET(STRING)), combiner))
                        .reduce((tags, more) -> {
                            tags.f1.addAll(more.f1);
                            return tags;
                        }),
                tags -> (long) tags.f0.hashCode() * tags.f1.hashCode());
    }

    private static final class PriceLookup extends RichMapFunction<Long, Integer> {
        private transient Map<String, Integer> prices;

        @Override
        public void open(OpenContext context) throws Exception {
            Path file =
                    getRuntimeContext().getDistributedCache().getFile("prices").toPath();
            prices = PRICES.deserialize(new DataInputDeserializer(Files.readAllBytes(file)));
        }

        @Override
        public Integer map(Long index) {
            return prices.getOrDefault(Everyday.product(index), 0);
        }
    }

    /** The table goes through Flink's distributed cache. */
    @Override
    public long broadcast() throws Exception {
        DataOutputSerializer bytes = new DataOutputSerializer(1 << 20);
        PRICES.serialize(Everyday.prices(), bytes);
        Path file = Files.write(Path.of("prices"), bytes.getCopyOfBuffer());
        DataStream<Integer> prices = generate(Everyday.LOOKUPS, new PriceLookup(), INT);
        prices.getExecutionEnvironment().registerCachedFile(file.toUri().toString(), "prices");
        long sum = total(prices, Integer::longValue);
        Files.delete(file);
        return sum;
    }

    /**
     * The DataStream API has no total sort, so the client splits the range at the median of a sample. Each half is sorted on
     * the heap, which is faster than {@code sortPartition}.
     */
    @Override
    public long urls() throws Exception {
        String median = LongStream.range(0, 1_000)
                .mapToObj(Everyday::url)
                .sorted()
                .toList()
                .get(500);
        PartitionFold<Tuple2<String, Long>, List<Tuple2<String, Long>>, Tuple2<String, long[]>> firstAndHash =
                new PartitionFold<>(new ArrayList<>(), List::add, part -> {
                    part.sort(Comparator.comparing(url -> url.f0));
                    return Stream.of(Tuple2.of(
                            part.get(0).f0, Workloads.orderedHash(part.iterator(), url -> url.f0.length() + url.f1)));
                });
        return Workloads.joinOrderedHashes(results(generate(
                                Everyday.URLS, i -> Tuple2.of(Everyday.url(i), i), pairOf(STRING, LONG))
                        .partitionCustom(
                                (String url, int partitions) -> url.compareTo(median) < 0 ? 0 : 1, url -> url.f0)
                        .transform("sort", pairOf(STRING, LONGS), firstAndHash))
                .stream()
                .sorted(Comparator.comparing(part -> part.f0))
                .map(part -> part.f1)
                .toList());
    }

    /** The client merges the two partitions' sums, which saves each round a shuffle. */
    @Override
    public long kMeans() throws Exception {
        CachedDataStream<double[]> points =
                generate(Everyday.POINTS, Everyday::point, DOUBLES).cache();
        double[][] centres = Everyday.firstCentres();
        for (int round = 0; round < Everyday.KMEANS_ROUNDS; round++) {
            Map<Integer, double[]> sums = new HashMap<>();
            results(combine(
                            points.map(
                                    point -> Tuple2.of(Everyday.nearest(centres, point), Everyday.counted(point)),
                                    pairOf(INT, DOUBLES)),
                            Everyday::plus))
                    .forEach(sum -> sums.merge(sum.f0, sum.f1, Everyday::plus));
            sums.forEach((centre, sum) -> centres[centre] = Everyday.mean(sum));
        }
        uncache(points);
        return Arrays.deepHashCode(centres);
    }

    @Override
    public long collect() throws Exception {
        return results(generate(Everyday.COLLECTED, PersonBean::of, Types.POJO(PersonBean.class))).stream()
                .mapToLong(PersonBean::checksum)
                .sum();
    }

    /** Flink's format for lines does not split a file: one task reads it. */
    @Override
    public long log() throws Exception {
        FileSource<String> log = FileSource.forRecordStreamFormat(
                        new TextLineInputFormat(),
                        new org.apache.flink.core.fs.Path(Everyday.log().toUri()))
                .build();
        return total(
                reduceByKey(
                        environment()
                                .fromSource(log, WatermarkStrategy.noWatermarks(), "log")
                                .map(line -> line.split(" "), Types.OBJECT_ARRAY(STRING))
                                .filter(fields -> fields[8].equals("200"))
                                .map(fields -> Tuple2.of(fields[6], Long.parseLong(fields[9])), pairOf(STRING, LONG)),
                        Long::sum),
                path -> path.f0.hashCode() * path.f1);
    }

    @Override
    public long orders() throws Exception {
        TypeInformation<OrderBean> order = Types.POJO(
                OrderBean.class,
                Map.of(
                        "customer",
                        STRING,
                        "day",
                        Types.LOCAL_DATE,
                        "total",
                        Types.BIG_DEC,
                        "items",
                        Types.LIST(STRING),
                        "attributes",
                        Types.MAP(STRING, STRING)));
        return totalOfGroups(
                generate(Everyday.ORDERS, OrderBean::of, order),
                OrderBean::getCustomer,
                group -> OrderBean.checksum(group.f1));
    }

    /** The key's fields become a tuple, since Flink would give its class to Kryo. */
    @Override
    public long keyClass() throws Exception {
        return total(
                reduceByKey(
                        generate(
                                Everyday.VISITS,
                                i -> {
                                    Everyday.Visit visit = Everyday.visit(i);
                                    return Tuple2.of(Tuple2.of(visit.site(), visit.day()), 1L);
                                },
                                pairOf(pairOf(STRING, INT), LONG)),
                        Long::sum),
                count -> new Everyday.Visit(count.f0.f0, count.f0.f1).hashCode() * count.f1 * count.f1);
    }

    @Override
    public long join() throws Exception {
        DataStream<Tuple2<String, Long>> clicks =
                generate(Everyday.CLICKS, i -> Tuple2.of(Everyday.clicker(i), i), pairOf(STRING, LONG));
        DataStream<Tuple2<String, String>> accounts = clicks.getExecutionEnvironment()
                .fromSequence(0, Everyday.ACCOUNTS - 1)
                .map(i -> Tuple2.of(Everyday.account(i), Everyday.email(i)), pairOf(STRING, STRING));
        return total(
                clicks.join(accounts)
                        .where(click -> click.f0, STRING)
                        .equalTo(account -> account.f0, STRING)
                        .window(GlobalWindows.createWithEndOfStreamTrigger())
                        .apply(
                                (Tuple2<String, Long> click, Tuple2<String, String> account) ->
                                        click.f1 * account.f1.hashCode(),
                                LONG),
                product -> product);
    }

    @Override
    public long distinct() throws Exception {
        return total(
                reduceByKey(
                        generate(
                                Everyday.EMAILS,
                                i -> Tuple2.of(Everyday.email(i), true),
                                pairOf(STRING, Types.BOOLEAN)),
                        (first, second) -> first),
                email -> (long) email.f0.hashCode());
    }

    /** The DataStream API has no loops, so the rounds are stages of one job. A page is its number, targets and rank. */
    @Override
    public long pageRank() throws Exception {
        TypeInformation<Tuple3<Long, long[], Long>> pageType = TUPLE(LONG, LONGS, LONG);
        DataStream<Tuple3<Long, long[], Long>> pages = reduceByKey(
                        generate(
                                Everyday.LINKS,
                                i -> Tuple2.of(Everyday.linkSource(i), new long[] {Everyday.linkTarget(i)}),
                                pairOf(LONG, LONGS)),
                        FlinkEveryday::concat)
                .map(links -> Tuple3.of(links.f0, links.f1, Everyday.FIRST_RANK), pageType);
        for (int round = 0; round < Everyday.PAGERANK_ROUNDS; round++) {
            DataStream<Tuple2<Long, Long>> shares = pages.flatMap(
                    (Tuple3<Long, long[], Long> page, Collector<Tuple2<Long, Long>> out) -> {
                        for (long target : page.f1) {
                            out.collect(Tuple2.of(target, page.f2 / page.f1.length));
                        }
                    },
                    pairOf(LONG, LONG));
            pages = combine(shares, Long::sum)
                    .map(share -> Tuple3.of(share.f0, new long[0], share.f1), pageType)
                    .union(pages.map(page -> Tuple3.of(page.f0, page.f1, 0L), pageType))
                    .keyBy(page -> page.f0, LONG)
                    .reduce((first, second) -> Tuple3.of(first.f0, concat(first.f1, second.f1), first.f2 + second.f2))
                    .map(page -> Tuple3.of(page.f0, page.f1, Everyday.dampedRank(page.f2)), pageType);
        }
        return total(pages, page -> page.f0 * page.f2);
    }

    private static long[] concat(long[] first, long[] second) {
        long[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }
}
