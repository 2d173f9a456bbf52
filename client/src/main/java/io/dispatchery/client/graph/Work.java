package io.dispatchery.client.graph;

import java.util.List;

/** What gives an unfinished node its value. Only the scheduler's loop calls it, but for {@link #explain}. */
public interface Work {
    /** The nodes that must be done before it starts. */
    default List<RefNode> arguments() {
        return List.of();
    }

    /** The bytes that it takes on the driver's heap, beyond the usual. */
    default long bytes() {
        return 0;
    }

    /** The node is being added. Nodes are added in the order in which they were made. */
    default void added() {}

    /** Its arguments are done. It ends with {@link RefGraph#succeed} or {@link RefGraph#fail}, in a later step. */
    void start(RefNode node);

    /** The node has failed or is not needed. This may come before {@link #start}, or in place of it. */
    void cancel();

    /** Says what it is doing. Called after {@link #start}, on a thread that may wait. */
    String explain();
}
