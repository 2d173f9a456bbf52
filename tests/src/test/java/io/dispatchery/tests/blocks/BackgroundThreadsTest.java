package io.dispatchery.tests.blocks;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.block.BlockId;
import io.dispatchery.transport.local.LocalTransportProvider;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackgroundThreadsTest {
    @Test
    void threadThatRemovesABlockKeepsNoLoaderOfTheOneThatAsked(@TempDir Path directory) throws Exception {
        ClassLoader borrowed = new ClassLoader() {};
        Map<String, String> settings = Map.of("store.dir", directory.toString());
        try (BlockHost host = new BlockHost("1", new LocalTransportProvider(), directory, settings)) {
            Thread asking = new Thread(() -> host.blocks.remove(new BlockId(1, 1)));
            asking.setContextClassLoader(borrowed);
            asking.start();
            asking.join();

            assertThat(Thread.getAllStackTraces().keySet())
                    .noneMatch(thread -> thread != asking && thread.getContextClassLoader() == borrowed);
        }
    }
}
