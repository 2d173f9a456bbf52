package io.dispatchery.client.plan;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the nodes whose operators a plan runs more than once: those that it reaches twice, and the steps in their
 * stages.
 */
final class RepeatedNodes {
    private RepeatedNodes() {}

    static Set<Node<?>> of(Node<?> last) {
        Set<Node<?>> seen = new HashSet<>();
        Deque<Node<?>> reachedAgain = new ArrayDeque<>();
        Deque<Node<?>> left = new ArrayDeque<>();
        for (Node<?> node = last; node != null; node = left.poll()) {
            for (Node<?> parent : parentsOf(node)) {
                (seen.add(parent) ? left : reachedAgain).add(parent);
            }
        }
        Set<Node<?>> repeated = new HashSet<>();
        for (Node<?> node = reachedAgain.poll(); node != null; node = reachedAgain.poll()) {
            if (repeated.add(node) && (node.recipe instanceof Node.Step || node.recipe instanceof Union)) {
                reachedAgain.addAll(parentsOf(node));
            }
        }
        return repeated;
    }

    private static List<Node<?>> parentsOf(Node<?> node) {
        return node.snapshot != null ? List.of() : node.recipe.parents();
    }
}
