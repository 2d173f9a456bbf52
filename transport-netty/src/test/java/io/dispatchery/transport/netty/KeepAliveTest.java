package io.dispatchery.transport.netty;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeepAliveTest {
    @ParameterizedTest
    @CsvSource({"PT30S, 30", "PT0.01S, 1", "P1D, 32767"})
    @EnabledOnOs(OS.LINUX)
    void idleSocketIsProbedAtTheNearestIntervalThatTheKernelTakes(Duration interval, int seconds) throws IOException {
        try (SocketChannel channel = SocketChannel.open()) {
            new KeepAlive(interval).applyTo(channel);

            assertTrue(channel.getOption(StandardSocketOptions.SO_KEEPALIVE));
            assertEquals(seconds, channel.getOption(option(channel, "TCP_KEEPIDLE")));
            assertEquals(seconds, channel.getOption(option(channel, "TCP_KEEPINTERVAL")));
        }
    }

    private static SocketOption<?> option(SocketChannel channel, String name) {
        return channel.supportedOptions().stream()
                .filter(option -> option.name().equals(name))
                .findAny()
                .orElseThrow();
    }
}
