package io.dispatchery.tests.formats;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Sink;
import io.dispatchery.client.Source;
import io.dispatchery.testkit.contract.SinkContract;
import io.dispatchery.testkit.contract.SourceContract;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** Each format's source and sink keep the rules of all sources and sinks. */
class ContractsTest {
    /** Fills the stores, and looks at what was published. */
    private static Dispatchery cluster;

    @BeforeAll
    static void start() {
        cluster = Dispatchery.builder().cores(1).start();
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    record Note(int number, String text) {}

    static final class Draft implements Serializable {
        byte[] content;

        @Override
        public boolean equals(Object other) {
            return other instanceof Draft draft && Arrays.equals(content, draft.content);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(content);
        }
    }

    abstract static class Reading extends SourceContract<Note> {
        private final Format format;

        @TempDir
        Path directory;

        Reading(Format format) {
            this.format = format;
        }

        @Override
        protected Note record(int number) {
            return new Note(number, "\"line\",\n" + number);
        }

        @Override
        protected void store(List<Note> records) {
            cluster.parallelize(records, 1)
                    .write(format.sink(directory, Note.class).replacing());
        }

        @Override
        protected Source<Note> source() {
            return format.source(directory, Note.class);
        }
    }

    abstract static class Writing extends SinkContract<Draft> {
        private final Format format;

        @TempDir
        Path directory;

        Writing(Format format) {
            this.format = format;
        }

        @Override
        protected Draft record(int number) {
            Draft draft = new Draft();
            draft.content = ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
            return draft;
        }

        @Override
        protected boolean change(Draft record) {
            record.content[0]--;
            return true;
        }

        @Override
        protected Sink<Draft> sink() {
            return format.sink(directory, Draft.class);
        }

        @Override
        protected List<Draft> published() {
            Dataset<Draft> listed;
            try {
                listed = cluster.read(format.source(directory, Draft.class));
            } catch (DispatcheryException refusal) {
                return List.of();
            }
            return listed.collect();
        }
    }

    @Nested
    class CsvSource extends Reading {
        CsvSource() {
            super(Format.CSV);
        }
    }

    @Nested
    class CsvSink extends Writing {
        CsvSink() {
            super(Format.CSV);
        }
    }

    @Nested
    class JsonSource extends Reading {
        JsonSource() {
            super(Format.JSON);
        }
    }

    @Nested
    class JsonSink extends Writing {
        JsonSink() {
            super(Format.JSON);
        }
    }

    @Nested
    class ParquetSource extends Reading {
        ParquetSource() {
            super(Format.PARQUET);
        }
    }

    @Nested
    class ParquetSink extends Writing {
        ParquetSink() {
            super(Format.PARQUET);
        }
    }
}
