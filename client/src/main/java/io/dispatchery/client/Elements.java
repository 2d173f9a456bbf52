package io.dispatchery.client;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.plan.Fragment;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Operators;
import io.dispatchery.client.plan.Partition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;

/** Records that the driver held. Each partition's are its argument, so they go only to where it runs. */
record Elements<T>() implements Operator<T> {
    static <T> Fragment<T> capture(Collection<? extends T> elements, int partitions, Serializer serializer) {
        Object[] all = elements.toArray();
        List<byte[]> arguments = new ArrayList<>(partitions);
        ByteSink sink = new ByteSink();
        try (Serializer.Codec codec = serializer.codec()) {
            int next = 0;
            for (int partition = 0; partition < partitions; partition++) {
                long end = Operators.startOfPart(all.length, partitions, partition + 1);
                Records.Writer writer = new Records.Writer(codec);
                while (next < end) {
                    writer.write(all[next++], sink);
                }
                arguments.add(sink.toByteArray());
                sink.truncate(0);
            }
        }
        return Fragment.ofArguments("parallelize", new Elements<T>(), arguments);
    }

    @Override
    public Iterator<T> pull(Partition partition) {
        return Records.iterator("parallelize", partition.argument(), partition);
    }
}
