package io.dispatchery.core.output;

import static io.dispatchery.api.event.OutputLine.NONE;

import com.google.common.util.concurrent.Uninterruptibles;
import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Event.OutputPrinted;
import io.dispatchery.api.event.OutputLine;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.rpc.RpcPeer;
import io.dispatchery.api.settings.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Publishes executors' lines on the driver, and prints them. Standard error may block, so the printing has a thread of its
 * own, behind a bounded queue.
 */
public final class OutputEndpoint implements RpcEndpoint<OutputPrinted>, AutoCloseable {
    public static final String NAME = "dispatchery.output";

    private static final int LEAST_QUEUE_LINES = 20_000;
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final @Nullable Consumer<? super OutputLine> target;
    private final Consumer<List<Event>> publish;
    private final Executor threads;

    // Guarded by this object.
    private final Quota room;
    private final Map<String, Long> dropped = new LinkedHashMap<>();
    private List<OutputLine> queued = new ArrayList<>();

    /** The latch is null while nothing is being printed. It opens when the queue is empty again. */
    private @Nullable CountDownLatch printing;

    private volatile boolean warned;

    /** @param target takes the lines in place of standard error */
    public OutputEndpoint(
            @Nullable Consumer<? super OutputLine> target,
            Settings settings,
            Consumer<List<Event>> publish,
            Executor threads) {
        this.target = target;
        this.publish = publish;
        this.threads = threads;
        this.room = new Quota(
                Math.max(LEAST_QUEUE_LINES, settings.get(OutputSettings.RATE) * OutputSettings.WINDOW_SECONDS));
    }

    @Override
    public MessageCodec<OutputPrinted> codec() {
        return OutputCodec.INSTANCE;
    }

    @Override
    public void receive(OutputPrinted printed, RpcPeer sender) {
        enqueue(printed);
        publish.accept(List.of(printed));
    }

    private synchronized void enqueue(OutputPrinted printed) {
        for (OutputLine line : printed.lines()) {
            if (room.take(line.jobId(), line.text().length())) {
                queued.add(line);
            } else {
                dropped.merge(printed.executorId(), 1L, Long::sum);
            }
        }
        if (printed.omitted() > 0 && room.take(NONE, 0)) {
            queued.add(notice(printed.executorId(), printed.omitted(), "see the setting output.rate"));
        } else if (printed.omitted() > 0) {
            dropped.merge(printed.executorId(), printed.omitted(), Long::sum);
        }
        if (printing == null) {
            threads.execute(this::printAll);
            printing = new CountDownLatch(1);
        }
    }

    private static OutputLine notice(String executorId, long lines, String why) {
        String text = "(" + lines + (lines == 1 ? " line" : " lines") + " left out; " + why + ")";
        return new OutputLine(executorId, NONE, NONE, NONE, NONE, text);
    }

    /** Returns nothing only to end the printing. */
    private synchronized List<OutputLine> take() {
        List<OutputLine> taken = queued;
        queued = new ArrayList<>();
        room.renew();
        dropped.forEach((id, lines) -> taken.add(notice(id, lines, "the driver could not print fast enough")));
        dropped.clear();
        if (taken.isEmpty() && printing != null) {
            printing.countDown();
            printing = null;
        }
        return taken;
    }

    private void printAll() {
        for (List<OutputLine> lines = take(); !lines.isEmpty(); lines = take()) {
            lines.forEach(this::print);
        }
    }

    private void print(OutputLine line) {
        try {
            if (target == null) {
                System.err.println(markOf(line) + line.text());
            } else {
                target.accept(line);
            }
        } catch (Throwable e) {
            if (!warned) {
                warned = true;
                LoggerFactory.getLogger(OutputEndpoint.class)
                        .warn("cannot pass on a line that a task printed; later failures are not shown", e);
            }
        }
    }

    private static String markOf(OutputLine line) {
        return line.jobId() == NONE
                ? "[executor " + line.executorId() + "] "
                : "[job " + line.jobId() + ", stage " + line.stageId() + ", partition " + line.partition() + "] ";
    }

    /** Waits a bounded time for the queued lines to be printed. */
    @Override
    public void close() {
        CountDownLatch last;
        synchronized (this) {
            last = printing;
        }
        if (last != null) {
            var unused = Uninterruptibles.awaitUninterruptibly(last, PATIENCE);
        }
    }
}
