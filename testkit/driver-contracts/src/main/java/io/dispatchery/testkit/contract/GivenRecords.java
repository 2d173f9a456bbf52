package io.dispatchery.testkit.contract;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.RecordWriter;
import io.dispatchery.api.task.Task;
import java.util.ArrayList;
import java.util.List;

/** A task kind that writes the records it is given, in place of a dataset. It is public for executors to load. */
public final class GivenRecords implements Task.Provider {
    private static final String KIND = "given-records";

    public GivenRecords() {}

    static Stage of(List<? extends List<?>> partitions, Serializer serializer) {
        return Stage.of(KIND, new byte[0], partitions.size())
                .withArguments(partitions.stream()
                        .map(records -> serializer.serialize(new ArrayList<>(records)))
                        .toList());
    }

    @Override
    public String name() {
        return KIND;
    }

    @Override
    public Task prepare(byte[] payload, Task.Context host) {
        return context -> {
            RecordWriter writer = context.writeRecords();
            for (Object record : (List<?>) requireNonNull(host.serializer().deserialize(context.argument()))) {
                writer.write(record);
            }
            return new byte[0];
        };
    }
}
