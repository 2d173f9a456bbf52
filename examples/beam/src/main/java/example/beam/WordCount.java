package example.beam;

import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.options.Validation;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.ToString;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.jspecify.annotations.NullMarked;

/** Counts the words of text files. Only its arguments say which runner does that. */
@NullMarked
public final class WordCount {
    private WordCount() {}

    public interface Options extends PipelineOptions {
        @Validation.Required
        String getInput();

        void setInput(String pattern);

        @Validation.Required
        String getOutput();

        void setOutput(String prefix);
    }

    public static void main(String[] args) {
        Options options = PipelineOptionsFactory.fromArgs(args).withValidation().as(Options.class);
        Pipeline pipeline = Pipeline.create(options);
        pipeline.apply("Read", TextIO.read().from(options.getInput()))
                .apply("Split", FlatMapElements.into(TypeDescriptors.strings()).via(line -> List.of(line.split(" "))))
                .apply("Drop blanks", Filter.by(word -> !word.isEmpty()))
                .apply("Count", Count.perElement())
                .apply("Format", ToString.kvs(" "))
                .apply("Write", TextIO.write().to(options.getOutput()));
        pipeline.run().waitUntilFinish();
    }
}
