package io.dispatchery.api.block;

import io.dispatchery.api.memory.MemoryAccount;
import io.dispatchery.api.memory.MemoryConsumer;
import io.dispatchery.api.plugin.Plugin;
import io.dispatchery.api.plugin.PluginContext;
import java.io.IOException;
import java.util.Map;

/**
 * Keeps blocks of opaque bytes for one executor. Core adds segments, checksums and compression. Thread-safe.
 *
 * <ol>
 *   <li>A committed block reads back exactly, from any position, on many threads at once. It may be empty, or longer
 *       than 2 GiB.
 *   <li>A block cannot be seen before its commit. A writer that is closed with no commit leaves nothing behind.
 *   <li>A block that is missing or cut short throws {@link IOException}. It never reads as empty or short.
 *   <li>{@link #remove} frees a block's memory and disk, and does nothing for an unknown one.
 *   <li>Bytes on the heap are reserved from the context's memory, and blocks are still accepted when none is granted.
 *   <li>An interrupted reader or writer does no harm to other threads or blocks.
 *   <li>If the provider {@link Provider#isShared is shared}, every store of the application reads and removes every
 *       block, also after its writer has closed. If not, {@link #close} frees all blocks.
 * </ol>
 */
public interface BlockStore extends AutoCloseable {
    Writer create(BlockId id) throws IOException;

    /** The result holds no resource, so core may keep it for as long as the block exists. */
    Block open(BlockId id) throws IOException;

    void remove(BlockId id) throws IOException;

    @Override
    void close();

    /** Writes one block, from one thread at a time. */
    interface Writer extends AutoCloseable {
        void write(byte[] bytes, int offset, int length) throws IOException;

        /** Whether bytes now go somewhere slower than memory, so that compressing them pays. */
        default boolean prefersCompressed() {
            return true;
        }

        void commit() throws IOException;

        @Override
        void close();
    }

    /** A committed block. */
    interface Block {
        long size();

        /** Whether it can now be read and removed with no wait, so that core need not hand that to another thread. */
        default boolean isInMemory() {
            return false;
        }

        /** Reads exactly {@code length} bytes. */
        void read(long position, byte[] target, int offset, int length) throws IOException;
    }

    /** What a store is built with. */
    interface Context extends PluginContext {
        /** Opens a thread-safe account. The consumer is asked to spill from any thread, with no lock held. */
        MemoryAccount memory(MemoryConsumer consumer);
    }

    /** Chosen by the setting {@code store}. */
    interface Provider extends Plugin {
        BlockStore create(Context context) throws IOException;

        /** Whether blocks outlive their executor, and can be read by every other. */
        default boolean isShared() {
            return false;
        }

        /** Called on the driver, before any executor starts. Returns the settings that differ on the executors. */
        default Map<String, String> prepare(PluginContext context) throws IOException {
            return Map.of();
        }

        /** Deletes what the application's stores left. Called on the driver, after the executors have stopped. */
        default void cleanUp(PluginContext context) throws IOException {}
    }
}
