package io.dispatchery.client.graph;

import java.util.List;

/**
 * Work that is done once its arguments are. Its value is that of a sole argument that is a constant, and otherwise an empty
 * result, so it is no argument for others.
 */
record Await(RefGraph graph, List<RefNode> arguments) implements Work {
    private static final Value.Constant ELSEWHERE = new Value.Constant(new byte[0]);

    @Override
    public void start(RefNode node) {
        Value value = arguments.size() == 1 && arguments.get(0).value() instanceof Value.Constant constant
                ? constant
                : ELSEWHERE;
        graph.execute(() -> graph.succeed(node, value));
    }

    @Override
    public void cancel() {}

    @Override
    public String explain() {
        return "about to start";
    }
}
