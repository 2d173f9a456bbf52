package io.dispatchery.core.serializer;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.core.serializer.graph.Scalars;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Compares what arrives of random graphs with what Java serialization delivers. {@code -Dseed} chooses other graphs. */
class RandomGraphTest {
    private static final long FIRST_SEED = Long.getLong("seed", 0);
    private static final int GRAPHS = Integer.getInteger("rounds", 3_000);

    @Test
    void graphArrivesAsJavaSerializationDeliversIt() throws Exception {
        Serializer.Codec writer = Serializers.naming().codec();
        Serializer.Codec reader = Serializers.naming().codec();
        for (long seed = FIRST_SEED; seed < FIRST_SEED + GRAPHS; seed++) {
            Object graph = new RandomGraph(seed).next();
            String expected = describe(throughJava(graph));

            ByteSink sink = new ByteSink();
            writer.write(graph, sink);
            Serializer.Batch batch = writer.batch();
            batch.write(graph, sink);
            ByteSource source = new ByteSource(new ByteArrayInputStream(sink.toByteArray()));

            assertThat(describe(reader.read(source))).as("seed %d", seed).isEqualTo(expected);
            reader.readHeader(batch.header());
            assertThat(describe(reader.read(source)))
                    .as("seed %d, in a batch", seed)
                    .isEqualTo(expected);
            assertThat(source.hasMore()).isFalse();
            assertThat(describe(writer.copy(graph))).as("seed %d, copied", seed).isEqualTo(expected);
        }
    }

    private static Object throughJava(Object graph) throws IOException, ClassNotFoundException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(graph);
        }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    /** Gives two graphs the same text only if they have the same classes, contents, order and sharing. */
    private static String describe(Object graph) {
        StringBuilder text = new StringBuilder();
        describe(graph, new IdentityHashMap<>(), text);
        return text.toString();
    }

    private static void describe(Object value, Map<Object, Integer> seen, StringBuilder text) {
        if (value == null || hasNoIdentity(value)) {
            text.append(value == null ? "null" : value.getClass().getSimpleName() + " " + value);
            return;
        }
        Integer number = seen.putIfAbsent(value, seen.size());
        if (number != null) {
            text.append('#').append(number);
            return;
        }
        text.append(value.getClass().isHidden() ? "lambda" : value.getClass().getName())
                .append('(');
        for (Object part : partsOf(value)) {
            describe(part, seen, text);
            text.append(", ");
        }
        text.append(')');
    }

    private static boolean hasNoIdentity(Object value) {
        return value instanceof String string
                ? string.length() < 64
                : Scalars.includes(value) || value == Samples.Singleton.INSTANCE;
    }

    private static List<?> partsOf(Object value) {
        if (value instanceof GraphSamples.Holder holder) {
            return holder.state();
        } else if (value instanceof GraphSamples.Both both) {
            return List.of(both.first(), both.second(), both.number());
        } else if (value instanceof Samples.Source<?> lambda) {
            return Arrays.asList((Object[]) lambda.get());
        } else if (value instanceof Collection<?> collection) {
            return Arrays.asList(collection.toArray());
        } else if (value instanceof Map<?, ?> map) {
            return partsOfMap(map);
        } else if (value instanceof Map.Entry<?, ?> entry) {
            return Arrays.asList(entry.getKey(), entry.getValue());
        } else if (value instanceof AtomicReference<?> reference) {
            return Collections.singletonList(reference.get());
        } else if (value.getClass().isArray()) {
            return IntStream.range(0, Array.getLength(value))
                    .mapToObj(i -> Array.get(value, i))
                    .toList();
        }
        // Pieces of text are short, and so are compared by content.
        return List.of(value.toString().split("(?<=\\G.{32})", -1));
    }

    /** Reading the first key moves it to the end of a map that is in the order of access. */
    private static List<Object> partsOfMap(Map<?, ?> map) {
        List<Object> parts = new ArrayList<>();
        map.keySet().stream().findFirst().ifPresent(key -> parts.add(map.get(key)));
        map.forEach((key, value) -> parts.addAll(Arrays.asList(key, value)));
        return parts;
    }
}
