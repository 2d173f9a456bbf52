package io.dispatchery.beam.step;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.beam.task.Attempt;
import io.dispatchery.beam.task.Receiver;
import io.dispatchery.beam.task.Root;
import java.io.IOException;
import java.util.List;
import org.apache.beam.sdk.io.BoundedSource;
import org.apache.beam.sdk.values.WindowedValues;

/** Reads the splits of a bounded source that are the partition's argument. */
public record SourceRoot() implements Root {
    @Override
    public void read(Attempt attempt, Receiver output) throws IOException {
        TaskContext context = attempt.context();
        for (Object split : (List<?>) requireNonNull(context.serializer().deserialize(context.argument()))) {
            try (BoundedSource.BoundedReader<?> reader = ((BoundedSource<?>) split).createReader(attempt.options())) {
                for (boolean more = reader.start(); more; more = reader.advance()) {
                    output.accept(WindowedValues.timestampedValueInGlobalWindow(
                            reader.getCurrent(), reader.getCurrentTimestamp()));
                }
            }
        }
    }
}
