package io.dispatchery.core.scheduler.cluster;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The executors that were asked of the backend and have yet to register. It gives each its id. */
final class Requests {
    private final Map<String, Request> byId = new LinkedHashMap<>();
    private int special;
    private long nextId = 1;

    /** Notes a request for a special executor, or with null for a usual one, and returns the executor's id. */
    String add(@Nullable Shortage shortage, long now, List<String> avoidedNodes) {
        String id = Long.toString(nextId++);
        byId.put(id, new Request(id, shortage, now, avoidedNodes));
        if (shortage != null) {
            special++;
        }
        return id;
    }

    @Nullable
    Request find(String id) {
        return byId.get(id);
    }

    @Nullable
    Request remove(String id) {
        Request request = byId.remove(id);
        if (request != null && request.shortage() != null) {
            special--;
        }
        return request;
    }

    /** Returns a copy, so that the caller may remove requests as it goes. */
    List<Request> newestFirst() {
        List<Request> requests = new ArrayList<>(byId.values());
        Collections.reverse(requests);
        return requests;
    }

    int size() {
        return byId.size();
    }

    boolean isEmpty() {
        return byId.isEmpty();
    }

    int usual() {
        return byId.size() - special;
    }

    int special() {
        return special;
    }

    boolean isAnyRunning() {
        return byId.values().stream().anyMatch(Request::isRunning);
    }

    /** Whether the id is a number that has been given out, and its request is no longer here. */
    boolean isRetired(String id) {
        boolean numeric = !id.isEmpty() && id.length() < 18 && id.chars().allMatch(Character::isDigit);
        return numeric && Long.parseLong(id) < nextId && nextId > 1 && !byId.containsKey(id);
    }

    /** Says how many there are, and how the oldest stands. There must be one. */
    String describe() {
        return byId.size() + " asked for: " + byId.values().iterator().next().describe();
    }
}
