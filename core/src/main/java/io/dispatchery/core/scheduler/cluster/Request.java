package io.dispatchery.core.scheduler.cluster;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An executor that was asked for and has not registered. Only {@link Fleet} changes it. */
final class Request {
    private final String id;
    private final @Nullable Shortage shortage;
    private final long madeAt;
    private final List<String> avoidedNodes;
    private String reason = "";
    private String node = "";
    private boolean running;

    Request(String id, @Nullable Shortage shortage, long madeAt, List<String> avoidedNodes) {
        this.id = id;
        this.shortage = shortage;
        this.madeAt = madeAt;
        this.avoidedNodes = avoidedNodes;
    }

    String id() {
        return id;
    }

    /** What a special executor is for. It is null for a usual one. */
    @Nullable
    Shortage shortage() {
        return shortage;
    }

    long madeAt() {
        return madeAt;
    }

    void queued(String why) {
        reason = why;
    }

    void placed(String where) {
        node = where;
    }

    /** It is empty unless the backend has named it. */
    String node() {
        return node;
    }

    boolean isOnAvoidedNode() {
        return avoidedNodes.contains(node);
    }

    void start() {
        running = true;
        reason = "";
    }

    boolean isRunning() {
        return running;
    }

    String describe() {
        return !reason.isEmpty() ? reason : running ? "starting" : "requested";
    }

    /** What the host has said since it started the executor, as the end of a sentence; or nothing. */
    String lastWord() {
        return reason.isEmpty() ? "" : ": " + reason;
    }
}
