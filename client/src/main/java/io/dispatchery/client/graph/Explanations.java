package io.dispatchery.client.graph;

import java.util.List;
import java.util.function.Supplier;

/** Says what a node is doing, or follows its first missing argument down to the node that holds it up. */
final class Explanations {
    private Explanations() {}

    /** To be called on the scheduler's loop. The result is to be asked elsewhere. */
    static Supplier<String> of(RefNode node) {
        if (node.state() != RefNode.State.WAITING) {
            return ofState(node);
        }
        List<RefNode> arguments = node.work().arguments();
        RefNode argument = firstMissing(node);
        long others = arguments.stream().filter(RefNode::isUnfinished).count() - 1;
        RefNode last = argument;
        int between = -1;
        for (; last.state() == RefNode.State.WAITING; between++) {
            last = firstMissing(last);
        }
        String text = "waiting for argument " + (arguments.indexOf(argument) + 1) + " of " + arguments.size()
                + (others > 0 ? " and " + others + " more" : "") + "; \"" + argument.name() + "\""
                + (between < 0
                        ? ""
                        : " waits" + (between > 0 ? ", through " + between + " more," : "") + " for \"" + last.name()
                                + "\"")
                + ": ";
        Supplier<String> cause = ofState(last);
        return () -> text + cause.get();
    }

    private static RefNode firstMissing(RefNode waiting) {
        return waiting.work().arguments().stream()
                .filter(RefNode::isUnfinished)
                .findFirst()
                .orElseThrow();
    }

    private static Supplier<String> ofState(RefNode node) {
        return switch (node.state()) {
            case WAITING, RUNNING -> node.work()::explain;
            case DONE -> () -> "succeeded";
            case FAILED -> {
                Outcome.Failed failure = node.firstFailure();
                yield () -> "failed: " + failure.exception().get().getMessage();
            }
            case FREED -> () -> "closed";
        };
    }
}
