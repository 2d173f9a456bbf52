package io.dispatchery.beam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.GenerateSequence;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The only executor dies in a function with {@code @RequiresStableInput}, so its input is computed again. */
@Tag("large")
class StableInputTest {
    @TempDir
    Path directory;

    static final class Charge extends DoFn<String, Void> {
        private final String directory;

        Charge(Path directory) {
            this.directory = directory.toString();
        }

        @ProcessElement
        @RequiresStableInput
        public void process(@Element String id) throws IOException {
            Files.writeString(Path.of(directory, "charges", id), "");
            if (Pipelines.isFirst(directory + "/died")) {
                Runtime.getRuntime().halt(137);
            }
        }
    }

    private void charge(SerializableFunction<Long, String> makeId) throws IOException {
        Files.createDirectory(directory.resolve("charges"));
        Pipeline pipeline = Pipelines.create(
                "--dispatcheryBackend=process", "--dispatcheryExecutors=1", "--dispatcheryPartitions=1");
        pipeline.apply(GenerateSequence.from(0).to(10))
                .apply("Make ids", MapElements.into(TypeDescriptors.strings()).via(makeId))
                .apply(ParDo.of(new Charge(directory)));
        pipeline.run();
    }

    @Test
    void inputThatComesOutTheSameIsTriedAgain() throws IOException {
        charge(number -> "order-" + number);

        assertThat(directory.resolve("died")).exists();
        assertThat(Pipelines.files(directory.resolve("charges"))).hasSize(10);
    }

    @Test
    void inputThatComesOutDifferentFailsThePipelineBeforeItIsUsed() throws IOException {
        assertThatThrownBy(() -> charge(number -> UUID.randomUUID().toString())).hasMessageContaining("Make ids");

        assertThat(Pipelines.files(directory.resolve("charges"))).hasSize(1);
    }
}
