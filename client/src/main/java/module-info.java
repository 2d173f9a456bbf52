// The front door. It is open because its operators and handles are serialized.
open module io.dispatchery.client {
    requires transitive io.dispatchery.api;
    requires transitive io.dispatchery.task.shuffle;
    requires io.dispatchery.core;
    requires io.dispatchery.task.result;
    requires org.slf4j;

    exports io.dispatchery.client;
    exports io.dispatchery.client.function;
    exports io.dispatchery.client.io;
    exports io.dispatchery.client.launcher;
    exports io.dispatchery.client.text;

    uses io.dispatchery.client.io.Compression;
    uses java.nio.file.spi.FileSystemProvider;
}
