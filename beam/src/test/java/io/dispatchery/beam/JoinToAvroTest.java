package io.dispatchery.beam;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.beam.runners.direct.DirectRunner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.extensions.avro.coders.AvroCoder;
import org.apache.beam.sdk.extensions.avro.io.AvroIO;
import org.apache.beam.sdk.io.FileIO;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.io.WriteFilesResult;
import org.apache.beam.sdk.metrics.Counter;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Reshuffle;
import org.apache.beam.sdk.transforms.join.CoGbkResult;
import org.apache.beam.sdk.transforms.join.CoGroupByKey;
import org.apache.beam.sdk.transforms.join.KeyedPCollectionTuple;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TupleTag;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Reads text, joins it and writes Avro, on executor processes of which one dies. */
@Tag("large")
class JoinToAvroTest {
    private static final Schema SALE = SchemaBuilder.record("Sale")
            .fields()
            .requiredString("order")
            .requiredString("city")
            .endRecord();
    private static final TupleTag<String> ORDERS = new TupleTag<>("orders");
    private static final TupleTag<String> CITIES = new TupleTag<>("cities");

    /** What DirectRunner gives. It takes long, so it runs once. */
    private static List<String> expected;

    @TempDir
    Path directory;

    /** Where the executor dies. */
    enum Death {
        NOWHERE,
        READING,
        JOINING,
        AFTER_RENAMING_THE_FILES
    }

    static final class DieOnce<T> extends DoFn<T, T> {
        private final String marker;
        private int elementsBefore;

        DieOnce(Path marker, int elementsBefore) {
            this.marker = marker.toString();
            this.elementsBefore = elementsBefore;
        }

        @ProcessElement
        public void process(ProcessContext context) throws IOException {
            if (elementsBefore-- == 0 && Pipelines.isFirst(marker)) {
                Runtime.getRuntime().halt(137);
            }
            context.output(context.element());
        }
    }

    static final class Parse extends DoFn<String, KV<String, String>> {
        private final Counter counter;

        Parse(String name) {
            counter = Metrics.counter("test", name);
        }

        @ProcessElement
        public void process(@Element String line, OutputReceiver<KV<String, String>> output) {
            counter.inc();
            output.output(KV.of(line.substring(0, line.indexOf(',')), line.substring(line.indexOf(',') + 1)));
        }
    }

    static final class MakeSales extends DoFn<KV<String, CoGbkResult>, GenericRecord> {
        @ProcessElement
        public void process(@Element KV<String, CoGbkResult> group, OutputReceiver<GenericRecord> output) {
            for (String order : group.getValue().getAll(ORDERS)) {
                GenericRecord sale = new GenericData.Record(SALE);
                sale.put("order", order);
                sale.put("city", group.getValue().getOnly(CITIES, "unknown"));
                Metrics.counter("test", "sales").inc();
                output.output(sale);
            }
        }
    }

    private PipelineResult join(Pipeline pipeline, String output, Death death) {
        PCollection<String> orders = pipeline.apply("Orders", TextIO.read().from(directory + "/orders"));
        PCollection<String> cities = pipeline.apply("Cities", TextIO.read().from(directory + "/cities"));
        // The keys of this reshuffle are random, so a lost part of it comes out different.
        orders = die(orders, death == Death.READING, 100).apply(Reshuffle.viaRandomKey());
        PCollection<KV<String, CoGbkResult>> groups = KeyedPCollectionTuple.of(
                        ORDERS, orders.apply("Parse orders", ParDo.of(new Parse("orders"))))
                .and(CITIES, cities.apply("Parse cities", ParDo.of(new Parse("cities"))))
                .apply(CoGroupByKey.create());
        WriteFilesResult<Void> files = die(groups, death == Death.JOINING, 100)
                .apply(ParDo.of(new MakeSales()))
                .setCoder(AvroCoder.of(SALE))
                .apply(FileIO.<GenericRecord>write()
                        .via(AvroIO.sink(SALE))
                        .to(directory.resolve(output).toString()));
        die(files.getPerDestinationOutputFilenames(), death == Death.AFTER_RENAMING_THE_FILES, 0);
        return pipeline.run();
    }

    private <T> PCollection<T> die(PCollection<T> input, boolean here, int elementsBefore) {
        return here
                ? input.apply(ParDo.of(new DieOnce<T>(directory.resolve("died"), elementsBefore)))
                        .setCoder(input.getCoder())
                : input;
    }

    private static String order(long number, int length) {
        return number
                + Long.toHexString(new SplittableRandom(number).nextLong() | Long.MIN_VALUE)
                        .repeat(length / 16);
    }

    private void writeInput(long orders, int length) throws IOException {
        write("orders", orders, number -> number % (orders / 5) + "," + order(number, length));
        write("cities", orders / 5, number -> 2 * number + ",city " + number);
    }

    private void write(String name, long count, LongFunction<String> line) throws IOException {
        try (BufferedWriter out = Files.newBufferedWriter(directory.resolve(name))) {
            for (long number = 0; number < count; number++) {
                out.write(line.apply(number) + "\n");
            }
        }
    }

    private void forEachSale(String output, Consumer<String> action) throws IOException {
        for (Path file : Pipelines.files(directory.resolve(output))) {
            try (var sales = new DataFileReader<GenericRecord>(file.toFile(), new GenericDatumReader<>())) {
                sales.forEach(sale -> action.accept(sale.get("order") + " " + sale.get("city")));
            }
        }
    }

    private List<String> sales(String output) throws IOException {
        List<String> sales = new ArrayList<>();
        forEachSale(output, sales::add);
        Collections.sort(sales);
        return sales;
    }

    private static Pipeline onProcesses(int executors, String... more) {
        return Pipelines.create(Stream.concat(
                        Stream.of(
                                "--dispatcheryBackend=process",
                                "--dispatcheryExecutors=" + executors,
                                "--dispatcherySettings={\"executor.memory\":\"128m\",\"executor.cores\":\"1\"}"),
                        Stream.of(more))
                .toArray(String[]::new));
    }

    /** The only executor dies, so that every block is lost. */
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NOWHERE")
    void outputIsDirectRunnersAndEachRecordIsCommittedOnce(Death death) throws IOException {
        writeInput(5_000, 16);
        if (expected == null) {
            PipelineOptions direct = PipelineOptionsFactory.create();
            direct.setRunner(DirectRunner.class);
            join(Pipeline.create(direct), "expected", Death.NOWHERE);
            expected = sales("expected");
        }

        PipelineResult result = join(onProcesses(1, "--dispatcheryPartitions=4"), "actual", death);

        assertThat(directory.resolve("died")).exists();
        assertThat(sales("actual")).hasSize(5_000).isEqualTo(expected);
        assertThat(Pipelines.counter(result, "orders").getCommitted()).isEqualTo(5_000);
        assertThat(Pipelines.counter(result, "cities").getCommitted()).isEqualTo(1_000);
        assertThat(Pipelines.counter(result, "sales").getCommitted()).isEqualTo(5_000);
        if (death == Death.AFTER_RENAMING_THE_FILES) {
            assertThat(Pipelines.counter(result, "sales").getAttempted())
                    .as("the files are not written again")
                    .isEqualTo(5_000);
        }
    }

    @Test
    @Timeout(600)
    void inputMayBeTenTimesTheHeaps() throws IOException {
        int orders = 5_400_000;
        writeInput(orders, 496);
        assertThat(Files.size(directory.resolve("orders"))).isGreaterThan(10L * 2 * (128 << 20));

        PipelineResult result = join(onProcesses(2), "actual", Death.JOINING);

        AtomicLong sum = new AtomicLong();
        forEachSale("actual", sale -> sum.addAndGet(sale.hashCode()));
        assertThat(sum.get())
                .isEqualTo(LongStream.range(0, orders)
                        .map(number -> {
                            long customer = number % (orders / 5);
                            return (order(number, 496) + (customer % 2 == 0 ? " city " + customer / 2 : " unknown"))
                                    .hashCode();
                        })
                        .sum());
        assertThat(directory.resolve("died")).exists();
        assertThat(Pipelines.counter(result, "orders").getCommitted()).isEqualTo(orders);
        assertThat(Pipelines.counter(result, "sales").getCommitted()).isEqualTo(orders);
    }
}
