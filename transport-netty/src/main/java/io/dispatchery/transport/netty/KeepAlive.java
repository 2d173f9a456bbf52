package io.dispatchery.transport.netty;

import java.io.IOException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Set;

/** Has TCP probe an idle connection at this interval. The system's own is two hours, and NAT forgets in minutes. */
record KeepAlive(Duration interval) {
    /** They are found by name, since a Java runtime may lack the module {@code jdk.net} that declares them. */
    private static final Set<String> TIMES = Set.of("TCP_KEEPIDLE", "TCP_KEEPINTERVAL");

    /** The most that Linux takes. */
    private static final int MOST_SECONDS = 32_767;

    @SuppressWarnings("unchecked") // Both options take an Integer.
    void applyTo(SocketChannel channel) throws IOException {
        channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        int seconds = (int) Math.max(1, Math.min(MOST_SECONDS, interval.toSeconds()));
        for (SocketOption<?> option : channel.supportedOptions()) {
            if (TIMES.contains(option.name())) {
                channel.setOption((SocketOption<Integer>) option, seconds);
            }
        }
    }
}
