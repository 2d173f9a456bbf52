package io.dispatchery.core.rpc;

import io.dispatchery.api.settings.Setting;
import java.time.Duration;
import java.util.List;

/** The settings of an {@link RpcNode}. An executor needs them before it connects. */
public final class RpcSettings {
    static final Setting<Boolean> ALLOW_PLAIN =
            Setting.flag("rpc.allow-plain", false, "Whether to accept unencrypted connections between machines.");
    static final Setting<Duration> HANDSHAKE_TIMEOUT = Setting.duration(
            "rpc.handshake.timeout", "30s", "How long the other end of a connection has to prove the secret.");
    static final Setting<Integer> MAX_HANDSHAKES = Setting.integer(
            "rpc.handshake.max",
            1024,
            1,
            1_000_000,
            "How many incoming connections may be unproved at once. One more ends the oldest.");
    static final Setting<Long> INBOX_SIZE = Setting.size(
            "rpc.inbox.size", "128m", "How much may wait for one endpoint before its senders are refused.");
    static final Setting<Long> QUEUE_SIZE =
            Setting.size("rpc.queue.size", "1g", "How much may wait to be sent on one connection before it is ended.");

    static final Setting<Duration> IDLE_CHECK = Setting.duration(
            "rpc.idle.check",
            "5s",
            "How long a connection for data or code may lie unused before its next use starts with a ping.");
    public static final List<Setting<?>> ALL =
            List.of(ALLOW_PLAIN, HANDSHAKE_TIMEOUT, MAX_HANDSHAKES, INBOX_SIZE, QUEUE_SIZE, IDLE_CHECK);

    private RpcSettings() {}
}
