package io.dispatchery.console.log;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** Appends events to a new file. After a failed write it stops, so that a log has no gap that it does not declare. */
final class EventLogWriter implements Listener {
    private static final int BUFFER_BYTES = 128 << 10;

    private final Path file;
    private final OutputStream out;
    private final JsonGenerator json;
    private final EventEncoder encoder;
    private boolean broken;

    EventLogWriter(Path file, OutputStream out) throws IOException {
        this.file = file;
        this.out = out;
        json = new JsonFactory().createGenerator(new BufferedOutputStream(out, BUFFER_BYTES));
        json.setRootValueSeparator(null);
        encoder = new EventEncoder(json);
        encoder.header(Instant.now());
        json.flush();
    }

    static Listener create(Path file, boolean gzip) {
        try {
            Path directory = file.getParent();
            if (directory != null && !Files.exists(directory)) {
                Files.createDirectories(directory);
            }
            OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
            try {
                return new EventLogWriter(file, gzip ? new FastGzip(out) : out);
            } catch (IOException e) {
                out.close();
                throw e;
            }
        } catch (FileAlreadyExistsException e) {
            throw new DispatcheryException(
                    "the event log " + file + " already exists; choose another name, or set "
                            + EventLogProvider.DIRECTORY.key() + " to get a new file for each run",
                    e);
        } catch (IOException e) {
            throw new DispatcheryException("cannot create the event log " + file + ": " + e, e);
        }
    }

    @Override
    public boolean takesRanges() {
        return true;
    }

    @Override
    public boolean appliesBackPressure() {
        return true;
    }

    @Override
    public void onEvent(Event event) {
        if (!broken) {
            try {
                encoder.write(event);
            } catch (IOException e) {
                throw stop(e);
            }
        }
    }

    @Override
    public void onIdle() {
        if (!broken) {
            try {
                json.flush();
            } catch (IOException e) {
                throw stop(e);
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (out) {
            onIdle();
        }
    }

    private DispatcheryException stop(IOException cause) {
        broken = true;
        return new DispatcheryException("the event log " + file + " ends early: " + cause.getMessage(), cause);
    }

    /** Keeps up with the scheduler, and makes everything before a flush readable. */
    private static final class FastGzip extends GZIPOutputStream {
        FastGzip(OutputStream out) throws IOException {
            super(out, BUFFER_BYTES, true);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
