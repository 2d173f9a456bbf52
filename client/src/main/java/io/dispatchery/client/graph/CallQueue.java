package io.dispatchery.client.graph;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The calls of one actor that have not been sent, in the order in which they are to run. */
final class CallQueue {
    private static final int MAX_BATCH_CALLS = 256;
    private static final int MAX_BATCH_BYTES = 1 << 20;

    private final Deque<ActorCall> ready = new ArrayDeque<>();

    /** For each caller with a call that lacks its argument, that call and the later ones. They hold up nobody else. */
    private final Map<Object, Deque<ActorCall>> held = new LinkedHashMap<>();

    /** The names of the functions that were brief when they last ran. Only their calls share a batch. */
    private final Set<String> brief = new HashSet<>();

    void add(ActorCall call) {
        if (call.lacksArgument() || held.containsKey(call.caller())) {
            held.computeIfAbsent(call.caller(), absent -> new ArrayDeque<>()).add(call);
        } else {
            ready.add(call);
        }
    }

    /** A call of this caller has got its argument, or is over. */
    void update(Object caller) {
        Deque<ActorCall> calls = held.get(caller);
        while (calls != null && !calls.isEmpty() && !calls.element().lacksArgument()) {
            ready.add(calls.remove());
        }
        if (calls != null && calls.isEmpty()) {
            held.remove(caller);
        }
    }

    /** These calls were sent and did not start, so they come first again. */
    void giveBack(List<ActorCall> calls) {
        for (int i = calls.size() - 1; i >= 0; i--) {
            ready.addFirst(calls.get(i));
        }
    }

    void ran(ActorCall call, boolean wasBrief) {
        if (wasBrief) {
            brief.add(call.node().name());
        } else {
            brief.remove(call.node().name());
        }
    }

    boolean hasReady() {
        while (!ready.isEmpty() && ready.element().isOver()) {
            ready.remove();
        }
        return !ready.isEmpty();
    }

    boolean isEmpty() {
        return !hasReady() && held.isEmpty();
    }

    /** Takes out the calls for one attempt. There must be some that are {@linkplain #hasReady ready}. */
    List<ActorCall> takeBatch() {
        List<ActorCall> batch = new ArrayList<>();
        ActorCall first = ready.remove();
        batch.add(first);
        long bytes = first.sentBytes();
        int most = mayShare(first) ? MAX_BATCH_CALLS : 1;
        while (batch.size() < most && hasReady() && mayShare(ready.element())) {
            bytes += ready.element().sentBytes();
            if (bytes > MAX_BATCH_BYTES) {
                break;
            }
            batch.add(ready.remove());
        }
        return batch;
    }

    private boolean mayShare(ActorCall call) {
        return !call.hasInput() && brief.contains(call.node().name());
    }

    List<ActorCall> takeAll() {
        List<ActorCall> all = new ArrayList<>(ready);
        held.values().forEach(all::addAll);
        ready.clear();
        held.clear();
        return all;
    }
}
