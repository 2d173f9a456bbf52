package io.dispatchery.console.log;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import io.dispatchery.api.event.AttemptInfo;
import io.dispatchery.api.event.AttemptStatus;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.metrics.Measurements;
import io.dispatchery.api.metrics.Metric;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Writes each event as one line. The words of the two events that every attempt causes are encoded once. */
@SuppressWarnings("EnumOrdinal") // Arrays by ordinal keep the work for each attempt small.
final class EventEncoder {
    private static final SerializedString EVENT = new SerializedString("event");
    private static final SerializedString TIME = new SerializedString("time");
    private static final SerializedString LAUNCHED = new SerializedString("AttemptLaunched");
    private static final SerializedString ENDED = new SerializedString("AttemptEnded");
    private static final SerializedString ATTEMPT = new SerializedString("attempt");
    private static final SerializedString JOB = new SerializedString("job");
    private static final SerializedString STAGE = new SerializedString("stage");
    private static final SerializedString PARTITION = new SerializedString("partition");
    private static final SerializedString NUMBER = new SerializedString("number");
    private static final SerializedString EXECUTOR = new SerializedString("executor");
    private static final SerializedString PURPOSE = new SerializedString("purpose");
    private static final SerializedString STATUS = new SerializedString("status");
    private static final SerializedString METRICS = new SerializedString("metrics");
    private static final SerializedString[] METRIC_KEYS = words(Metric.values(), Format::key);
    private static final SerializedString[] PURPOSES = words(AttemptInfo.Purpose.values(), Enum::name);
    private static final SerializedString[] STATUSES = words(AttemptStatus.values(), Enum::name);

    private final JsonGenerator json;

    EventEncoder(JsonGenerator json) {
        this.json = json;
    }

    void header(Instant time) throws IOException {
        begin(new SerializedString(Format.HEADER), time);
        json.writeNumberField("version", Format.VERSION);
        end();
    }

    void write(Event event) throws IOException {
        if (event instanceof Event.AttemptLaunched launched) {
            begin(LAUNCHED, launched.time());
            attempt(launched.attempt());
        } else if (event instanceof Event.AttemptEnded ended) {
            begin(ENDED, ended.time());
            attempt(ended.attempt());
            outcome(ended.status(), ended.reason(), ended.metrics());
        } else {
            begin(new SerializedString(event.getClass().getSimpleName()), event.time());
            fields(event);
        }
        end();
    }

    private void fields(Event event) throws IOException {
        if (event instanceof Event.RangeLaunched range) {
            attempt(range.first());
            json.writeNumberField("count", range.count());
        } else if (event instanceof Event.RangeEnded range) {
            attempt(range.first());
            json.writeNumberField("count", range.count());
            outcome(range.status(), range.reason(), range.sums());
        } else if (event instanceof Event.ApplicationStarted started) {
            text("application", started.applicationId());
            text("name", started.name());
            texts("settings", started.settings());
        } else if (event instanceof Event.ExecutorAdded added) {
            executor(added.executor());
        } else if (event instanceof Event.ExecutorRemoved removed) {
            text("executor", removed.executorId());
            text("reason", removed.reason());
        } else if (event instanceof Event.ExecutorReported report) {
            report(report);
        } else if (event instanceof Event.JobStarted started) {
            json.writeNumberField("job", started.jobId());
            text("name", started.name());
            stages(started.stages());
            if (!started.properties().isEmpty()) {
                texts("properties", started.properties());
            }
        } else if (event instanceof Event.JobWaiting waiting) {
            json.writeNumberField("job", waiting.jobId());
            text("reason", waiting.reason());
        } else if (event instanceof Event.JobEnded ended) {
            json.writeNumberField("job", ended.jobId());
            text("status", ended.status().name());
            textIfAny("reason", ended.reason());
            textIfAny("stackTrace", ended.stackTrace());
        } else if (event instanceof Event.StageStarted started) {
            json.writeNumberField("job", started.jobId());
            stage(started.stage());
            json.writeNumberField("partitionsToRun", started.partitionsToRun());
        } else if (event instanceof Event.StageEnded ended) {
            json.writeNumberField("stage", ended.stageId());
            json.writeBooleanField("complete", ended.complete());
        } else if (event instanceof Event.AttemptThrew threw) {
            attempt(threw.attempt());
            text("stackTrace", threw.stackTrace());
            texts("lastLines", threw.lastLines());
        } else if (event instanceof Event.AttemptStack stack) {
            attempt(stack.attempt());
            json.writeNumberField("runNanos", stack.runNanos());
            text("state", stack.state());
            texts("frames", stack.frames());
        } else if (event instanceof Event.StageSampled sampled) {
            samples(sampled);
        } else if (event instanceof Event.OutputPrinted printed) {
            output(printed);
        } else if (event instanceof Event.EventsLost lost) {
            json.writeNumberField("count", lost.count());
        }
    }

    private void begin(SerializedString name, Instant time) throws IOException {
        json.writeStartObject();
        word(EVENT, name);
        number(TIME, ChronoUnit.MICROS.between(Instant.EPOCH, time));
    }

    private void end() throws IOException {
        json.writeEndObject();
        json.writeRaw('\n');
    }

    private void attempt(AttemptInfo attempt) throws IOException {
        number(ATTEMPT, attempt.id());
        number(JOB, attempt.jobId());
        number(STAGE, attempt.stageId());
        number(PARTITION, attempt.partition());
        json.writeFieldName(EXECUTOR);
        json.writeString(attempt.executorId());
        if (attempt.number() != 0) {
            number(NUMBER, attempt.number());
        }
        if (attempt.purpose() != AttemptInfo.Purpose.FIRST) {
            word(PURPOSE, PURPOSES[attempt.purpose().ordinal()]);
        }
    }

    private void outcome(AttemptStatus status, String reason, Measurements metrics) throws IOException {
        word(STATUS, STATUSES[status.ordinal()]);
        textIfAny("reason", reason);
        measurements(metrics);
    }

    private void measurements(Measurements measurements) throws IOException {
        json.writeFieldName(METRICS);
        json.writeStartObject();
        long[] values = measurements.toArray();
        for (int i = 0; i < values.length; i++) {
            if (values[i] != 0) {
                number(METRIC_KEYS[i], values[i]);
            }
        }
        json.writeEndObject();
        if (!measurements.custom().isEmpty()) {
            json.writeObjectFieldStart("custom");
            for (Map.Entry<String, Long> entry : measurements.custom().entrySet()) {
                json.writeNumberField(entry.getKey(), entry.getValue());
            }
            json.writeEndObject();
        }
    }

    private void executor(ExecutorInfo executor) throws IOException {
        text("executor", executor.id());
        text("host", executor.host());
        text("address", executor.address());
        json.writeNumberField("processId", executor.processId());
        json.writeNumberField("cores", executor.cores());
        json.writeNumberField("memoryBytes", executor.memoryBytes());
        json.writeObjectFieldStart("resources");
        for (Map.Entry<String, List<String>> resource : executor.resources().entrySet()) {
            texts(resource.getKey(), resource.getValue());
        }
        json.writeEndObject();
        texts("labels", executor.labels());
        text("log", executor.log());
    }

    private void report(Event.ExecutorReported report) throws IOException {
        text("executor", report.executorId());
        json.writeNumberField("usedMemoryBytes", report.usedMemoryBytes());
        json.writeArrayFieldStart("attempts");
        for (Map.Entry<Long, Measurements> attempt : report.attempts().entrySet()) {
            json.writeStartObject();
            number(ATTEMPT, attempt.getKey());
            measurements(attempt.getValue());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void samples(Event.StageSampled sampled) throws IOException {
        number(STAGE, sampled.stageId());
        json.writeArrayFieldStart("stacks");
        for (Map.Entry<List<String>, Integer> stack : sampled.stacks().entrySet()) {
            json.writeStartObject();
            json.writeNumberField("count", stack.getValue());
            texts("methods", stack.getKey());
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void output(Event.OutputPrinted printed) throws IOException {
        text("executor", printed.executorId());
        json.writeArrayFieldStart("lines");
        for (OutputLine line : printed.lines()) {
            json.writeStartObject();
            if (line.attemptId() != OutputLine.NONE) {
                number(ATTEMPT, line.attemptId());
                number(JOB, line.jobId());
                number(STAGE, line.stageId());
                number(PARTITION, line.partition());
            }
            text("text", line.text());
            json.writeEndObject();
        }
        json.writeEndArray();
        json.writeNumberField("omitted", printed.omitted());
    }

    private void stages(List<StageInfo> stages) throws IOException {
        json.writeArrayFieldStart("stages");
        for (StageInfo stage : stages) {
            json.writeStartObject();
            stage(stage);
            json.writeEndObject();
        }
        json.writeEndArray();
    }

    private void stage(StageInfo stage) throws IOException {
        number(STAGE, stage.id());
        text("name", stage.name());
        text("kind", stage.kind());
        json.writeNumberField("partitions", stage.partitions());
        if (stage.cores() != 1) {
            json.writeNumberField("cores", stage.cores());
        }
        json.writeArrayFieldStart("inputs");
        for (long input : stage.inputs()) {
            json.writeNumber(input);
        }
        json.writeEndArray();
    }

    private void texts(String key, Map<String, String> texts) throws IOException {
        json.writeObjectFieldStart(key);
        for (Map.Entry<String, String> entry : texts.entrySet()) {
            text(entry.getKey(), entry.getValue());
        }
        json.writeEndObject();
    }

    private void texts(String key, List<String> texts) throws IOException {
        json.writeArrayFieldStart(key);
        for (String text : texts) {
            json.writeString(shortened(text));
        }
        json.writeEndArray();
    }

    private void textIfAny(String key, String text) throws IOException {
        if (!text.isEmpty()) {
            text(key, text);
        }
    }

    private void text(String key, String text) throws IOException {
        json.writeStringField(key, shortened(text));
    }

    private static String shortened(String text) {
        return text.length() <= Format.MAX_TEXT_CHARS ? text : text.substring(0, Format.MAX_TEXT_CHARS) + "…";
    }

    private void number(SerializedString key, long value) throws IOException {
        json.writeFieldName(key);
        json.writeNumber(value);
    }

    private void word(SerializedString key, SerializedString value) throws IOException {
        json.writeFieldName(key);
        json.writeString(value);
    }

    private static <E> SerializedString[] words(E[] constants, Function<E, String> spelling) {
        SerializedString[] words = new SerializedString[constants.length];
        for (int i = 0; i < words.length; i++) {
            words[i] = new SerializedString(spelling.apply(constants[i]));
        }
        return words;
    }
}
