package io.dispatchery.core.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.plugin.DaemonThreads;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * The file that an executor process's standard streams append to. When it outgrows its limit, its end moves to its start.
 * It stays one file, since native code and child processes hold it open too. Thread-safe.
 */
public final class LogFile implements Runnable {
    private static final byte[] NOTICE =
            "(the start of this log was dropped; see the setting executor.log.size)\n".getBytes(UTF_8);
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int LEAST_LIMIT = 8 << 10;

    /** No channel, which an interrupted task would close. */
    private final RandomAccessFile file;

    private long limit = Long.MAX_VALUE;

    /** The size at the last check, with what Java code has written since. */
    private long size;

    public LogFile(String path) throws IOException {
        this.file = new RandomAccessFile(path, "rw");
    }

    /** One of the standard streams. Its writes wait for a move, so that none is lost. */
    public PrintStream stream(FileDescriptor descriptor) {
        OutputStream counted = new FileOutputStream(descriptor) {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                synchronized (LogFile.this) {
                    super.write(bytes, offset, length);
                    size += length;
                    if (size > limit) {
                        trim();
                    }
                }
            }
        };
        return new PrintStream(counted, true, UTF_8);
    }

    /** Sets the limit, and starts to watch for what others write. */
    public synchronized void limit(long bytes) {
        limit = Math.max(LEAST_LIMIT, bytes);
        DaemonThreads.create("dispatchery-log", null, this).start();
    }

    @Override
    public void run() {
        while (true) {
            try {
                trim();
            } catch (IOException | OutOfMemoryError e) {
                // A full disk or heap may pass, and the only place to report it is this very log.
            }
            LockSupport.parkNanos(CHECK_NANOS);
        }
    }

    private synchronized void trim() throws IOException {
        size = file.length();
        if (size <= limit) {
            return;
        }
        byte[] buffer = new byte[BUFFER_BYTES];
        file.seek(0);
        file.write(NOTICE);
        long to = NOTICE.length;
        for (long from = size - limit / 2; from < size; ) {
            int length = (int) Math.min(buffer.length, size - from);
            file.seek(from);
            file.readFully(buffer, 0, length);
            file.seek(to);
            file.write(buffer, 0, length);
            from += length;
            to += length;
        }
        file.setLength(to);
        size = to;
    }
}
