package io.dispatchery.core.event;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.event.StageInfo;
import io.dispatchery.api.metrics.Measurements;
import java.util.Collection;
import java.util.List;

/** How much an event stands for, and how much heap it takes. */
final class EventSizes {
    /** An event of an attempt with its standard metrics takes about this much, and most others take less. */
    private static final int BYTES = 256;

    private static final int BYTES_PER_TEXT = 64;

    private EventSizes() {}

    /** How many events a listener that takes no ranges hears for this one. */
    static int count(Event event) {
        if (event instanceof Event.RangeLaunched range) {
            return range.count();
        }
        return event instanceof Event.RangeEnded range ? range.count() : 1;
    }

    /** A generous estimate, which counts text that events share once for each. */
    static long bytes(Event event) {
        long bytes = BYTES;
        if (event instanceof Event.AttemptLaunched) {
            return bytes;
        } else if (event instanceof Event.AttemptEnded ended) {
            bytes += 2L * ended.reason().length()
                    + bytes(ended.metrics().custom().keySet());
        } else if (event instanceof Event.JobStarted job) {
            bytes += bytes(job.name())
                    + bytes(job.properties().keySet())
                    + bytes(job.properties().values());
            for (StageInfo stage : job.stages()) {
                bytes += bytes(stage.name()) + 24L * stage.inputs().size();
            }
        } else if (event instanceof Event.JobEnded job) {
            bytes += bytes(job.reason()) + bytes(job.stackTrace());
        } else if (event instanceof Event.JobWaiting job) {
            bytes += bytes(job.reason());
        } else if (event instanceof Event.ExecutorRemoved removed) {
            bytes += bytes(removed.reason());
        } else if (event instanceof Event.ExecutorReported report) {
            for (Measurements attempt : report.attempts().values()) {
                bytes += BYTES + bytes(attempt.custom().keySet());
            }
        } else if (event instanceof Event.AttemptThrew threw) {
            bytes += bytes(threw.stackTrace()) + bytes(threw.lastLines());
        } else if (event instanceof Event.AttemptStack stack) {
            bytes += bytes(stack.frames());
        } else if (event instanceof Event.StageSampled sampled) {
            for (List<String> stack : sampled.stacks().keySet()) {
                bytes += bytes(stack);
            }
        } else if (event instanceof Event.OutputPrinted printed) {
            for (OutputLine line : printed.lines()) {
                bytes += BYTES_PER_TEXT + bytes(line.text());
            }
        }
        return bytes;
    }

    private static long bytes(Collection<String> texts) {
        long bytes = 0;
        for (String text : texts) {
            bytes += bytes(text);
        }
        return bytes;
    }

    private static long bytes(String text) {
        return BYTES_PER_TEXT + 2L * text.length();
    }
}
