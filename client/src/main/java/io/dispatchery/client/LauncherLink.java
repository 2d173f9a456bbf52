package io.dispatchery.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.client.launcher.ApplicationHandle;
import io.dispatchery.core.driver.DriverRuntime;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.slf4j.LoggerFactory;

/** A driver's end of the link to the {@link ApplicationHandle} that started its process. */
final class LauncherLink {
    private final SocketChannel channel;

    private LauncherLink(SocketChannel channel) {
        this.channel = channel;
    }

    /**
     * Tells the handle the application's id, and ends the link once the driver has closed. An application whose host has
     * gone runs on without it.
     */
    static void open(String socket, DriverRuntime driver) {
        try {
            LauncherLink link = new LauncherLink(SocketChannel.open(UnixDomainSocketAddress.of(socket)));
            driver.afterClose(link::close);
            link.channel.write(UTF_8.encode(driver.applicationId() + "\n"));
            Thread thread = new Thread(null, () -> link.awaitStop(driver), "dispatchery-launcher", 0, false);
            thread.setDaemon(true);
            thread.start();
        } catch (IOException e) {
            LoggerFactory.getLogger(LauncherLink.class)
                    .warn("cannot reach the launcher at {}: {}", socket, e.toString());
        }
    }

    /** Any byte asks for the stop. The end of the link then says that it is done. */
    @SuppressWarnings("EmptyCatch") // The driver was closed or the host has gone, and there is nothing to do.
    private void awaitStop(DriverRuntime driver) {
        try (channel) {
            if (channel.read(ByteBuffer.allocate(1)) > 0) {
                driver.close();
            }
        } catch (IOException ended) {
        }
    }

    private void close() {
        try {
            channel.close();
        } catch (IOException e) {
            LoggerFactory.getLogger(LauncherLink.class).warn("cannot close the link to the launcher", e);
        }
    }
}
