package io.dispatchery.client.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.metrics.Metric;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.client.plan.Operator;
import io.dispatchery.client.plan.Partition;
import io.dispatchery.client.plan.Receiver;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Serializable;
import java.io.Writer;
import java.net.URI;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Writes a partition of a {@link TextOutput}, as lines of UTF-8.
 *
 * @param directory the output's name, for errors
 * @param staging the URI of the directory that attempts write to
 */
public record PartWriter(String directory, String staging) implements Serializable {
    static Path fileOf(Path staging, long attemptId) {
        return staging.resolve("attempt-" + attemptId);
    }

    /** Writes the attempt's own file, or deletes it and throws. */
    public void write(Operator<?> records, Partition partition) throws Exception {
        TaskContext context = partition.context();
        try (PartFile part = new PartFile(fileOf(Path.of(URI.create(staging)), context.attemptId()))) {
            records.push(partition, part);
            part.finish(context);
        }
    }

    private PermanentFailureException cannotWrite(IOException failure) {
        String reason = FileErrors.reason(failure);
        if (failure instanceof CharacterCodingException) {
            reason = "a line holds half of a surrogate pair, which UTF-8 cannot encode";
        } else if (failure instanceof NoSuchFileException) {
            reason += "; the driver and every executor must see the same directory there";
        }
        return new PermanentFailureException("cannot write to " + directory + ": " + reason, failure);
    }

    private final class PartFile implements Receiver<Object>, AutoCloseable {
        private final Path file;
        private final OutputStream stream;
        private final Writer writer;
        private long lines;
        private boolean finished;

        PartFile(Path file) {
            this.file = file;
            try {
                stream = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
            } catch (IOException e) {
                throw cannotWrite(e);
            }
            writer = new BufferedWriter(new OutputStreamWriter(stream, UTF_8.newEncoder()));
        }

        @Override
        public void accept(Object record) {
            try {
                writer.write(String.valueOf(record));
                writer.write('\n');
                lines++;
            } catch (IOException e) {
                throw cannotWrite(e);
            }
        }

        void finish(TaskContext context) {
            try {
                writer.close();
                context.metrics().add(Metric.RECORDS_OUT, lines);
                context.metrics().add(Metric.BYTES_OUT, Files.size(file));
                finished = true;
            } catch (IOException e) {
                throw cannotWrite(e);
            }
        }

        @Override
        public void close() throws IOException {
            if (!finished) {
                // Not the writer: if its last flush fails, it leaves the file open and the disk full.
                try (stream) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }
}
