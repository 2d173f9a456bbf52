package io.dispatchery.core.executor;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Ends this process when its standard input ends. The kernel closes that pipe however the parent dies. */
final class Lifeline {
    private static final Duration NOTICE = Duration.ofSeconds(1);
    private static final Duration LIMIT = Duration.ofSeconds(3);

    private final FileChannel parent = new FileInputStream(FileDescriptor.in).getChannel();
    private volatile @Nullable ExecutorRuntime executor;

    private Lifeline() {}

    static Lifeline hold(Runnable halt) {
        Lifeline lifeline = new Lifeline();
        // A task that reads standard input would otherwise wait for ever.
        System.setIn(InputStream.nullInputStream());
        Thread watcher = new Thread(() -> lifeline.watch(halt), "dispatchery-lifeline");
        watcher.setDaemon(true);
        watcher.start();
        return lifeline;
    }

    /** Stops watching, as the process is about to end. A JVM delays its exit by 300 ms for a thread that is in a read. */
    void release() {
        try {
            parent.close();
        } catch (IOException e) {
            System.err.println("dispatchery: cannot close standard input: " + e);
        }
    }

    void attach(ExecutorRuntime started) {
        executor = started;
    }

    /** The brief drain tells the driver that no task is to blame. */
    private void watch(Runnable halt) {
        boolean released = false;
        try {
            ByteBuffer ignored = ByteBuffer.allocate(64);
            while (parent.read(ignored) >= 0) {
                ignored.clear();
            }
            System.err.println("dispatchery: the process that started this executor has ended");
            ExecutorRuntime started = executor;
            if (started != null) {
                started.drain(NOTICE);
                Uninterruptibles.sleepUninterruptibly(LIMIT);
            }
        } catch (ClosedChannelException e) {
            released = true;
        } catch (IOException e) {
            System.err.println("dispatchery: cannot watch the process that started this executor: " + e);
        } finally {
            if (!released) {

                halt.run();
            }
        }
    }
}
