package io.dispatchery.tests.docs;

import static io.dispatchery.client.function.SerializableComparator.comparing;

import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Pair;
import io.dispatchery.client.PairDataset;
import java.io.Serializable;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The code of the page of recipes. */
final class Recipes {
    private Recipes() {}

    record Order(long customerId, int amount) {}

    record Customer(long id, String name) {}

    record Click(String user, long second) {}

    interface Database extends Serializable {
        Connection connect();
    }

    interface Connection extends AutoCloseable {
        String nameOf(long customerId);

        void upsert(Order order);

        @Override
        void close();
    }

    static Dataset<String> leftJoin(Dataset<Order> orders, Dataset<Customer> customers) {
        PairDataset<Long, Order> ordersById = orders.mapToPair(order -> new Pair<>(order.customerId(), order));
        PairDataset<Long, String> names = customers.mapToPair(customer -> new Pair<>(customer.id(), customer.name()));

        Dataset<String> lines = ordersById
                .leftOuterJoin(names)
                .values()
                .map(both -> both.value().orElse("unknown") + ": " + both.key().amount());
        return lines;
    }

    static PairDataset<String, Integer> sortedGroups(Dataset<Click> clicks) {
        PairDataset<String, Integer> sessions = clicks.mapToPair(click -> new Pair<>(click.user(), click))
                .groupByKeySorted(comparing(Click::second))
                .mapValues(inOrder -> {
                    int count = 0;
                    Click previous = null;
                    for (Click click : inOrder) {
                        count += previous == null || click.second() - previous.second() > 1800 ? 1 : 0;
                        previous = click;
                    }
                    return count;
                });
        return sessions;
    }

    static Dataset<Order> severalFields(Dataset<Order> orders) {
        Dataset<Order> sorted =
                orders.sorted(comparing(Order::customerId).thenComparing(Order::amount, Comparator.reverseOrder()));
        return sorted;
    }

    static void writeEachPartition(Dataset<Order> orders, Database database) {
        orders.foreachPartition(partition -> {
            try (Connection connection = database.connect()) {
                partition.forEachRemaining(connection::upsert);
            }
        });
    }

    static Dataset<String> lookUp(Dataset<Order> orders, Database database) {
        Dataset<String> names = orders.mapPartitions(partition -> {
            Connection connection = database.connect();
            TaskContext.current().orElseThrow().onCompletion(connection);
            return new Iterator<String>() {
                @Override
                public boolean hasNext() {
                    return partition.hasNext();
                }

                @Override
                public String next() {
                    return connection.nameOf(partition.next().customerId());
                }
            };
        });
        return names;
    }

    /** Gives each vertex the lowest id in its component. */
    static Map<Long, Long> iterate(PairDataset<Long, Long> edges) {
        PairDataset<Long, List<Long>> neighbours = edges.groupByKey().cache();
        PairDataset<Long, Long> labels = neighbours.mapToPair(vertex -> new Pair<>(vertex.key(), vertex.key()));
        PairDataset<Long, Long> saved = null;
        long changed = 1;
        for (int round = 1; changed > 0; round++) {
            PairDataset<Long, Long> next = neighbours
                    .join(labels)
                    .values()
                    .flatMapToPair(both -> both.key().stream()
                            .map(to -> new Pair<>(to, both.value()))
                            .toList())
                    .union(labels)
                    .reduceByKey(Math::min)
                    .cache();
            if (round % 10 == 0) {
                next.checkpoint();
            }
            changed = next.join(labels)
                    .values()
                    .filter(both -> both.key() < both.value())
                    .count();
            if (round % 10 == 0) {
                if (saved != null) {
                    saved.dropCheckpoint();
                }
                saved = next;
            }
            labels.uncache();
            labels = next;
        }
        return labels.collectAsMap();
    }

    static void readOnTheDriver(Dataset<String> lines, Consumer<String> writer) {
        try (Stream<String> all = lines.stream()) {
            all.forEach(writer);
        }
    }
}
