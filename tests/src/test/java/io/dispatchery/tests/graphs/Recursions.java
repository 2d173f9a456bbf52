package io.dispatchery.tests.graphs;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Ref;
import java.util.Arrays;
import java.util.Random;

/** Functions that call themselves as subtasks. */
final class Recursions {
    private Recursions() {}

    static long fib(Dispatchery cluster, int n) throws Exception {
        if (n < 2) {
            return n;
        }
        Ref<Long> first = cluster.compute(() -> fib(cluster, n - 1));
        Ref<Long> second = cluster.compute(() -> fib(cluster, n - 2));
        return first.get() + second.get();
    }

    /** Its depth is the logarithm of the length. */
    static int[] sort(Dispatchery cluster, int[] numbers) throws Exception {
        if (numbers.length == 1) {
            return numbers;
        }
        int[] front = Arrays.copyOfRange(numbers, 0, numbers.length / 2);
        int[] back = Arrays.copyOfRange(numbers, front.length, numbers.length);
        Ref<int[]> left = cluster.compute(() -> sort(cluster, front));
        Ref<int[]> right = cluster.compute(() -> sort(cluster, back));
        return merge(left.get(), right.get());
    }

    private static int[] merge(int[] left, int[] right) {
        int[] all = new int[left.length + right.length];
        for (int i = 0, j = 0; i + j < all.length; ) {
            all[i + j] = j == right.length || (i < left.length && left[i] <= right[j]) ? left[i++] : right[j++];
        }
        return all;
    }

    static void checkSortOfDepth12(Dispatchery cluster) throws Exception {
        int[] numbers = new Random(1).ints(1 << 12).toArray();

        int[] sorted = cluster.compute(() -> sort(cluster, numbers)).get();

        assertThat(sorted).isEqualTo(Arrays.stream(numbers).sorted().toArray());
    }
}
