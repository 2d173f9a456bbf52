package io.dispatchery.client.graph;

import java.util.List;
import java.util.function.BiConsumer;

/** The calls that one attempt was given, and what is known of how far it has come. */
final class SentCalls {
    private final List<ActorCall> calls;

    /** The calls before this index have their results. */
    private int done;

    /** The calls from this index on will not start. */
    private int limit;

    SentCalls(List<ActorCall> calls) {
        this.calls = calls;
        this.limit = calls.size();
    }

    /**
     * Takes the results of the first calls, and passes on those that are new.
     *
     * @param further how many calls after those may yet run
     */
    void reported(List<byte[]> results, int further, BiConsumer<ActorCall, byte[]> next) {
        limit = Math.min(calls.size(), results.size() + further);
        for (; done < results.size(); done++) {
            next.accept(calls.get(done), results.get(done));
        }
    }

    /** The last call that has or may have started. */
    ActorCall last() {
        return calls.get(limit - 1);
    }

    /** The calls that may have started, and have no result. */
    List<ActorCall> inDoubt() {
        return calls.subList(done, limit);
    }

    List<ActorCall> unstarted() {
        return calls.subList(limit, calls.size());
    }

    /** Whether the attempt has one call left, which is not wanted. Its kill then harms no other. */
    boolean isUnwanted() {
        return limit - done == 1 && last().isOver() && last().node().mayKill();
    }
}
