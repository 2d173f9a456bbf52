package io.dispatchery.console.log;

import static io.dispatchery.console.log.FormatTest.EVENTS;
import static io.dispatchery.console.log.FormatTest.read;
import static io.dispatchery.console.log.FormatTest.sample;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import io.dispatchery.console.Script;
import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventLogTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"log.jsonl", "log.jsonl.gz"})
    void aLogCutAtAnyByteOpensUpToItsLastWholeLine(String name) throws Exception {
        Path file = directory.resolve(name);
        Listener log = Script.eventLog(file);
        int headerEnd = (int) Files.size(file);
        List<Long> ends = new ArrayList<>();
        for (Event event : EVENTS) {
            log.onEvent(event);
            log.onIdle();
            ends.add(Files.size(file));
        }
        log.close();
        byte[] whole = Files.readAllBytes(file);

        for (int length = headerEnd; length <= whole.length; length++) {
            int cut = length;
            int flushed = (int) ends.stream().filter(end -> end <= cut).count();
            List<Event> events = read(Files.write(file, Arrays.copyOf(whole, cut)));
            assertThat(events).hasSizeBetween(flushed, flushed + 1).isEqualTo(EVENTS.subList(0, events.size()));
        }
    }

    @Test
    void zerosThatAPowerCutLeftAtTheEndAreIgnored() throws Exception {
        String text = Files.readString(sample());
        assertThat(read(write(text.substring(0, text.length() - 20) + "\0".repeat(100_000))))
                .isEqualTo(EVENTS.subList(0, EVENTS.size() - 1));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"event\":\"JobWaiting\",\"time\":17676",
                "{\"event\":\"JobWaiting\",\"time\":1,\"job\":\"one\",\"reason\":\"\"}",
                "{\"event\":\"ApplicationEnded\",\"time\":-1}",
                "{\"event\":\"ApplicationEnded\",\"time\":99999999999999999999999}",
                "{\"event\":\"LogStarted\",\"time\":1,\"version\":1}",
                "{\"a\":[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[",
                "{\"event\":\"RangeLaunched\",\"time\":1,\"attempt\":1,\"job\":1,\"stage\":1,\"partition\":0,\"executor\":\"1\",\"count\":0}",
                "[]",
                "INFO something else"
            })
    void damageBeforeTheLastLineIsRefusedWithItsLineNumber(String damage) throws Exception {
        List<String> lines = new ArrayList<>(Files.readAllLines(sample()));
        lines.add(4, damage);
        Path file = write(String.join("\n", lines) + "\n");

        assertThatThrownBy(() -> read(file))
                .isInstanceOf(DispatcheryException.class)
                .hasMessageContaining("line 5 of the event log " + file);
    }

    @Test
    void aLineThatWouldFillTheHeapIsRefused() throws Exception {
        Path file = write(Files.readString(sample()) + "{\"a\":[" + "{},".repeat(2_000_000) + "{}]}\n");

        assertThatThrownBy(() -> read(file))
                .hasMessageContaining("line " + (EVENTS.size() + 2))
                .hasMessageContaining("64 MiB");
    }

    @Test
    void unknownFieldsArePassedOverAndUnknownEventsCountAsLost() throws Exception {
        String later = Files.readString(sample()).replace("\"time\":", "\"new\":{\"a\":[1.5,null]},\"time\":")
                + "{\"event\":\"SomethingNew\",\"time\":0}\n";

        assertThat(read(write(later)))
                .hasSize(EVENTS.size() + 1)
                .containsSequence(EVENTS)
                .endsWith(new Event.EventsLost(Instant.EPOCH, 1));
    }

    @Test
    void aLaterFormatIsRefused() throws Exception {
        Path file = write(Files.readString(sample()).replace("\"version\":2", "\"version\":3"));

        assertThatThrownBy(() -> read(file)).hasMessageContaining("has format version 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "some text\n", "{\"Event\":\"SparkListenerLogStart\"}\n"})
    void anotherKindOfFileIsRefused(String text) throws Exception {
        Path file = write(text);

        assertThatThrownBy(() -> read(file)).hasMessageContaining(file + " is not an event log");
    }

    @Test
    void anExistingFileIsNeverOverwritten() throws Exception {
        Path file = write("precious");

        assertThatThrownBy(() -> Script.eventLog(file))
                .isInstanceOf(DispatcheryException.class)
                .hasMessageContaining("already exists");
        assertThat(file).hasContent("precious");
    }

    @Test
    void aDirectoryGetsAFileNamedAfterTheApplication() throws Exception {
        Path logs = directory.resolve("a/b");
        Listener log = new EventLogProvider()
                .create(Script.context(Map.of("event-log.dir", logs.toString(), "event-log.codec", "gzip")));
        log.onEvent(EVENTS.get(0));
        log.close();

        assertThat(Files.readAllBytes(logs.resolve("app-1.jsonl.gz"))).startsWith(0x1f, 0x8b);
        assertThat(read(logs.resolve("app-1.jsonl.gz"))).containsExactly(EVENTS.get(0));
    }

    @Test
    void damagedOrCutLaterGzipMemberIsNotTheEnd() throws Exception {
        Path file = directory.resolve("log");
        Listener log = Script.eventLog(file);
        log.onEvent(EVENTS.get(0));
        log.close();
        ByteArrayOutputStream members = new ByteArrayOutputStream();
        int last = 0;
        for (String line : Files.readAllLines(file)) {
            last = members.size();
            try (OutputStream member = new GZIPOutputStream(members)) {
                member.write((line + "\n").getBytes(StandardCharsets.UTF_8));
            }
        }
        byte[] packed = members.toByteArray();
        assertThat(read(Files.write(file, packed))).containsExactly(EVENTS.get(0));

        Files.write(file, Arrays.copyOf(packed, last + 5));
        assertThatThrownBy(() -> read(file)).hasMessageContaining("ends inside a later member");
        packed[last] = 0;
        Files.write(file, packed);
        assertThatThrownBy(() -> read(file)).hasMessageContaining("what follows member 1 has no gzip header");
    }

    @Test
    void anyTextStaysOnItsLineAndCanBeReadBack() throws Exception {
        Event odd = new Event.JobWaiting(Instant.EPOCH, 1, "a\nb\r\0\"\\ \u2028 😀 half \ud83d");
        Path file = directory.resolve("log");
        Listener log = Script.eventLog(file);
        log.onEvent(odd);
        log.onEvent(new Event.JobWaiting(Instant.EPOCH, 1, "x".repeat(30_000_000)));
        log.close();

        assertThat(Files.readAllLines(file)).hasSize(3);
        assertThat(read(file)).hasSize(2).startsWith(odd);
    }

    @Test
    void afterAFailedWriteTheLogEndsRatherThanHaveAGap() throws Exception {
        ByteArrayOutputStream disk = new ByteArrayOutputStream();
        AtomicBoolean full = new AtomicBoolean();
        Listener log = new EventLogWriter(Path.of("log"), new FilterOutputStream(disk) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                out.write(bytes, offset, full.get() ? 10 : length);
                if (full.get()) {
                    throw new IOException("No space left on device");
                }
            }
        });
        log.onEvent(EVENTS.get(0));
        log.onIdle();
        full.set(true);
        log.onEvent(EVENTS.get(1));
        assertThatThrownBy(log::onIdle).hasMessageContaining("ends early: No space left");
        full.set(false);
        log.onEvent(EVENTS.get(2));
        log.onIdle();
        log.close();

        assertThat(read(write(disk.toString(UTF_8)))).containsExactly(EVENTS.get(0));
    }

    private Path write(String text) throws IOException {
        return Files.writeString(directory.resolve("written.jsonl"), text);
    }
}
