package io.dispatchery.tests.blocks;

import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.settings.Setting;
import io.dispatchery.api.transport.Connection;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.transport.netty.NettyTransportProvider;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** TCP between executor processes, in which marker files switch faults on. Only replies with bulk data set them off. */
public final class FaultyNetwork implements Transport.Provider {
    /** Followed by a number: that bulk frame of a connection has a byte changed, and the marker is deleted. */
    static final String FLIP = "flip-";

    /** While it exists, a connection goes silent for good at its second bulk frame. */
    static final String SWALLOW = "swallow";

    private static final Setting<String> MARKERS = Setting.text("faulty.markers", "", "The directory of the markers.");
    private static final Setting<String> DRIVER = Setting.text("faulty.driver", "", "The process that is spared.");
    private static final int BULK_FRAME = 200_000;

    /** Installs this transport for one cluster alone. */
    static Dispatchery.Builder builder(Path markers) throws IOException {
        Path services = Files.createDirectories(markers.resolve("classes/META-INF/services"));
        Files.writeString(services.resolve(Transport.Provider.class.getName()), FaultyNetwork.class.getName());
        Path classes = markers.resolve("classes");
        return Dispatchery.builder()
                .backend("process")
                .classLoader(
                        new URLClassLoader(new URL[] {classes.toUri().toURL()}, FaultyNetwork.class.getClassLoader()))
                .set("executor.classpath", classes.toString())
                .set(DRIVER.key(), ownProcess())
                .set("transport", "faulty")
                .set(MARKERS.key(), markers.toString());
    }

    @Override
    public String name() {
        return "faulty";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(MARKERS, DRIVER);
    }

    @Override
    public Transport create(PluginContext context) throws IOException {
        Transport.Provider netty = new NettyTransportProvider();
        String markers = context.settings().get(MARKERS);
        Transport tcp = context.settings().get(DRIVER).equals(ownProcess())
                ? netty.create(context)
                : new TamperingTransport(netty.create(context), () -> new Faults(markers));
        return new Transport() {
            @Override
            public URI listen(String host, int port, Consumer<Connection> acceptor) throws IOException {
                return withScheme(scheme(), tcp.listen(host, port, acceptor));
            }

            @Override
            public CompletableFuture<Connection> connect(URI address) {
                return tcp.connect(withScheme(netty.scheme(), address));
            }

            @Override
            public void close() {
                tcp.close();
            }
        };
    }

    private static String ownProcess() {
        return Long.toString(ProcessHandle.current().pid());
    }

    private static URI withScheme(String scheme, URI address) {
        return URI.create(scheme + ":" + address.getRawSchemeSpecificPart());
    }

    private static final class Faults implements Predicate<byte[]> {
        private final String markers;
        private int bulkFrames;
        private boolean silent;

        Faults(String markers) {
            this.markers = markers;
        }

        @Override
        public synchronized boolean test(byte[] frame) {
            if (frame.length > BULK_FRAME) {
                bulkFrames++;
                if (new File(markers, FLIP + bulkFrames).delete()) {
                    frame[BULK_FRAME]++;
                }
                silent |= bulkFrames > 1 && new File(markers, SWALLOW).exists();
            }
            return !silent;
        }
    }
}
