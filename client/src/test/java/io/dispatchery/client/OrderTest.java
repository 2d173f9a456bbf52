package io.dispatchery.client;

import static io.dispatchery.client.function.SerializableComparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.DispatcheryException;
import java.util.Comparator;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Sorting by several fields. */
class OrderTest extends OnLocalCluster {
    record Sale(String shop, Integer amount) {}

    private static final Sale A1 = new Sale("a", 1);
    private static final Sale A2 = new Sale("a", 2);
    private static final Sale B_NULL = new Sale("B", null);
    private static final Sale B1 = new Sale("B", 1);
    private static final Sale NULL3 = new Sale(null, 3);

    private Dataset<Sale> sales() {
        return cluster.parallelize(List.of(A2, B1, NULL3, A1, B_NULL), 2);
    }

    @Test
    void factoriesTakePlainLambdasAndPutNullLowest() {
        assertThat(sales().sorted(comparing(Sale::shop).thenComparing(sale -> sale.amount()))
                        .collect())
                .containsExactly(NULL3, B_NULL, B1, A1, A2);
        assertThat(sales().sorted(comparing(Sale::shop)
                                .thenComparing(Sale::amount)
                                .reversed())
                        .collect())
                .containsExactly(A2, A1, B1, B_NULL, NULL3);
        assertThat(sales().top(4, comparing(Sale::shop).thenComparing(Sale::amount, Comparator.reverseOrder())))
                .containsExactly(A1, A2, B_NULL, B1);
        assertThat(sales().sorted(
                                comparing(Sale::shop, Comparator.nullsLast(String.CASE_INSENSITIVE_ORDER))
                                        .thenComparing((first, second) -> first.amount() == null
                                                ? -1
                                                : second.amount() == null ? 1 : first.amount() - second.amount()),
                                1)
                        .collect())
                .containsExactly(A1, A2, B_NULL, B1, NULL3);
    }

    @Test
    void pairsAreOrderedByKeyAndThenByValue() {
        assertThat(sales().sortBy(sale -> new Pair<>(sale.shop(), sale.amount()))
                        .collect())
                .containsExactly(NULL3, B_NULL, B1, A1, A2);
        assertThat(sales().sortBy(sale -> new Pair<>(sale.shop(), sale.amount()), Comparator.reverseOrder())
                        .collect())
                .containsExactly(A2, A1, B1, B_NULL, NULL3);
        assertThatThrownBy(() -> sales().sortBy(sale -> new Pair<>(sale, 1)).collect())
                .hasMessageContaining("no natural order");
    }

    @Test
    void comparatorThatCannotTravelIsRefusedAtOnceWithTheWayToWriteIt() {
        Comparator<Sale> plain = Comparator.comparing(Sale::shop).thenComparing(Sale::amount);
        List<ThrowingCallable> uses = List.of(
                () -> sales().sorted(plain),
                () -> sales().sorted(comparing(Sale::shop).thenComparingInt(Sale::amount)),
                () -> sales().sortBy(sale -> sale, plain),
                () -> sales().top(1, plain),
                () -> sales().zipWithIndex().sortByKey(plain),
                () -> sales().mapToPair(sale -> new Pair<>(1, sale)).groupByKeySorted(plain));

        assertThat(uses)
                .allSatisfy(use -> assertThatThrownBy(use)
                        .isInstanceOf(DispatcheryException.class)
                        .hasMessageContaining("SerializableComparator.comparing("));
    }
}
