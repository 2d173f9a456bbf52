package io.dispatchery.tests.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import io.dispatchery.client.Pair;
import io.dispatchery.tests.docs.Recipes.Click;
import io.dispatchery.tests.docs.Recipes.Customer;
import io.dispatchery.tests.docs.Recipes.Order;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class RecipesTest {
    private static final List<Order> ORDERS = List.of(new Order(2, 5), new Order(1, 3), new Order(1, 9));
    private static final AtomicInteger OPENED = new AtomicInteger();
    private static final AtomicInteger CLOSED = new AtomicInteger();
    private static final Set<Order> STORED = ConcurrentHashMap.newKeySet();

    private static Dispatchery cluster;

    private static final class CountedConnection implements Recipes.Connection {
        CountedConnection() {
            OPENED.incrementAndGet();
        }

        @Override
        public String nameOf(long customerId) {
            return List.of("nobody", "Ann", "Bob").get((int) customerId);
        }

        @Override
        public void upsert(Order order) {
            STORED.add(order);
        }

        @Override
        public void close() {
            CLOSED.incrementAndGet();
        }
    }

    @BeforeAll
    static void start() {
        cluster = Dispatchery.builder().cores(2).start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void leftJoinKeepsOrdersOfUnknownCustomers() {
        List<String> lines = new ArrayList<>();
        Recipes.readOnTheDriver(
                Recipes.leftJoin(
                        cluster.parallelize(ORDERS),
                        cluster.parallelize(List.of(new Customer(1, "Ann"), new Customer(3, "Cy")))),
                lines::add);

        assertThat(lines).containsExactlyInAnyOrder("unknown: 5", "Ann: 3", "Ann: 9");
    }

    @Test
    void sortedGroupsAreCutIntoSessions() {
        Dataset<Click> clicks = cluster.parallelize(List.of(
                new Click("a", 9000),
                new Click("b", 5),
                new Click("a", 0),
                new Click("a", 9100),
                new Click("a", 1000)));

        assertThat(Recipes.sortedGroups(clicks).collectAsMap()).containsOnly(entry("a", 2), entry("b", 1));
    }

    @Test
    void ordersAreSortedByTwoFields() {
        assertThat(Recipes.severalFields(cluster.parallelize(ORDERS)).collect())
                .containsExactly(new Order(1, 9), new Order(1, 3), new Order(2, 5));
    }

    @Test
    void connectionIsClosedAlsoWhenItsTaskFailsOrStopsEarly() {
        Dataset<Order> orders = cluster.parallelize(ORDERS, 2);
        Dataset<Order> bad = cluster.parallelize(List.of(new Order(7, 1)), 1)
                .with(JobOptions.defaults().tries(1));

        Recipes.writeEachPartition(orders, CountedConnection::new);
        assertThat(STORED).containsExactlyInAnyOrderElementsOf(ORDERS);
        assertThat(Recipes.lookUp(orders.coalesce(1), CountedConnection::new).take(1))
                .containsExactly("Bob");
        assertThatThrownBy(() -> Recipes.lookUp(bad, CountedConnection::new).collect())
                .hasCauseInstanceOf(IndexOutOfBoundsException.class);
        assertThat(OPENED).hasValue(4);
        assertThat(CLOSED).hasValue(4);
    }

    @Test
    void iterationFindsTheComponentsOfTwoLongPaths() {
        Map<Long, Long> labels = Recipes.iterate(cluster.range(40, 2)
                .filter(n -> n != 24 && n != 39)
                .flatMapToPair(n -> List.of(new Pair<>(n, n + 1), new Pair<>(n + 1, n))));

        assertThat(labels)
                .hasSize(40)
                .allSatisfy((vertex, label) -> assertThat(label).isEqualTo(vertex <= 24 ? 0 : 25));
    }
}
