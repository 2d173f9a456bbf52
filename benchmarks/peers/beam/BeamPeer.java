package io.dispatchery.benchmarks;

import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.extensions.avro.coders.AvroCoder;
import org.apache.beam.sdk.extensions.avro.io.AvroIO;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.join.CoGbkResult;
import org.apache.beam.sdk.transforms.join.CoGroupByKey;
import org.apache.beam.sdk.transforms.join.KeyedPCollectionTuple;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TypeDescriptors;

/**
 * One pipeline, run once on any of Beam's runners. The time is that of {@code run()}, so it has the runner's start. Arguments:
 * wordcount or join, the megabytes of input, a directory that keeps the input, and Beam's options.
 */
public final class BeamPeer {
    private static final int WORDS = 200_000;
    private static final Schema SALE = SchemaBuilder.record("Sale")
            .fields()
            .requiredString("customer")
            .requiredString("city")
            .requiredString("order")
            .requiredLong("cents")
            .endRecord();
    private static final TupleTag<String> ORDERS = new TupleTag<>("orders");
    private static final TupleTag<String> CUSTOMERS = new TupleTag<>("customers");

    public static void main(String[] args) throws IOException {
        String name = args[0] + "-" + args[1];
        long bytes = (long) (Double.parseDouble(args[1]) * 1e6);
        Path home = Files.createDirectories(Path.of(args[2], name));
        Path output = Files.createTempDirectory(home, "output");
        Pipeline pipeline = Pipeline.create(PipelineOptionsFactory.fromArgs(Arrays.copyOfRange(args, 3, args.length))
                .create());
        if (args[0].equals("wordcount")) {
            wordCount(pipeline, input(home.resolve("text"), bytes, BeamPeer::sentence), output);
        } else {
            long customers = bytes / 400;
            join(
                    pipeline,
                    input(home.resolve("orders"), bytes * 9 / 10, i -> order(i, customers)),
                    input(home.resolve("customers"), bytes / 10, BeamPeer::customer),
                    output);
        }
        long begin = System.nanoTime();
        pipeline.run().waitUntilFinish();
        Workloads.report(name, (System.nanoTime() - begin) / 1e6, checksumAndDelete(output));
        System.exit(0);
    }

    private static void wordCount(Pipeline pipeline, String text, Path output) {
        pipeline.apply(TextIO.read().from(text))
                .apply(ParDo.of(new SplitWords()))
                .apply(Count.perElement())
                .apply(MapElements.into(TypeDescriptors.strings())
                        .via(count -> count.getKey() + ": " + count.getValue()))
                .apply(TextIO.write().to(output + "/counts"));
    }

    private static void join(Pipeline pipeline, String orders, String customers, Path output) {
        KeyedPCollectionTuple.of(ORDERS, keyed(pipeline, "Orders", orders))
                .and(CUSTOMERS, keyed(pipeline, "Customers", customers))
                .apply(CoGroupByKey.create())
                .apply(ParDo.of(new MakeSales()))
                .setCoder(AvroCoder.of(SALE))
                .apply(AvroIO.writeGenericRecords(SALE).to(output + "/sales").withSuffix(".avro"));
    }

    private static PCollection<KV<String, String>> keyed(Pipeline pipeline, String name, String file) {
        return pipeline.apply("Read" + name, TextIO.read().from(file)).apply("Key" + name, ParDo.of(new KeyLines()));
    }

    private static final class SplitWords extends DoFn<String, String> {
        @ProcessElement
        public void process(@Element String line, OutputReceiver<String> words) {
            for (String word : line.split(" ")) {
                words.output(word);
            }
        }
    }

    private static final class KeyLines extends DoFn<String, KV<String, String>> {
        @ProcessElement
        public void process(@Element String line, OutputReceiver<KV<String, String>> pairs) {
            int comma = line.indexOf(',');
            pairs.output(KV.of(line.substring(0, comma), line.substring(comma + 1)));
        }
    }

    private static final class MakeSales extends DoFn<KV<String, CoGbkResult>, GenericRecord> {
        @ProcessElement
        public void process(@Element KV<String, CoGbkResult> group, OutputReceiver<GenericRecord> sales) {
            for (String city : group.getValue().getAll(CUSTOMERS)) {
                for (String order : group.getValue().getAll(ORDERS)) {
                    int comma = order.indexOf(',');
                    GenericRecord sale = new GenericData.Record(SALE);
                    sale.put(0, group.getKey());
                    sale.put(1, city);
                    sale.put(2, order.substring(0, comma));
                    sale.put(3, Long.parseLong(order.substring(comma + 1)));
                    sales.output(sale);
                }
            }
        }
    }

    /** Ten words, whose frequencies fall with their rank as those of a language do. */
    private static String sentence(long index) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < 10; i++) {
            long rank = (long) Math.pow(WORDS, Workloads.mix(10 * index + i) / 0x1p63);
            line.append(i == 0 ? "" : " ").append(Long.toString(Workloads.mix(rank), 36), 0, 3 + (int) (rank % 7));
        }
        return line.toString();
    }

    private static String order(long index, long customers) {
        return "customer-" + Workloads.mix(index) % customers + ",order-" + index + ","
                + Workloads.mix(~index) % 100_000;
    }

    private static String customer(long index) {
        return "customer-" + index + ",Borough of Northfield " + Workloads.mix(index) % 1_000;
    }

    private static String input(Path file, long bytes, LongFunction<String> lines) throws IOException {
        if (!Files.exists(file)) {
            Path partial = Path.of(file + ".partial");
            try (BufferedWriter out = Files.newBufferedWriter(partial)) {
                for (long index = 0, written = 0; written < bytes; index++) {
                    String line = lines.apply(index) + "\n";
                    out.write(line);
                    written += line.length();
                }
            }
            Files.move(partial, file);
        }
        return file.toString();
    }

    private static long checksumAndDelete(Path output) throws IOException {
        long sum = 0;
        List<Path> paths;
        try (Stream<Path> all = Files.walk(output)) {
            paths = all.sorted(Comparator.reverseOrder()).toList();
        }
        for (Path path : paths) {
            if (path.toString().endsWith(".avro")) {
                try (var sales = new DataFileReader<GenericRecord>(path.toFile(), new GenericDatumReader<>())) {
                    for (GenericRecord sale : sales) {
                        sum += Workloads.mix(sale.hashCode());
                    }
                }
            } else if (Files.isRegularFile(path)) {
                for (String line : Files.readAllLines(path)) {
                    sum += Workloads.mix(line.hashCode());
                }
            }
            Files.delete(path);
        }
        return sum;
    }
}
