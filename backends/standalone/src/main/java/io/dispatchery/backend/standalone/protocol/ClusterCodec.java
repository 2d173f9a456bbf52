package io.dispatchery.backend.standalone.protocol;

import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ApplicationStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ClusterStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.Done;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorEnded;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorPlaced;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.ExecutorQueued;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.Heartbeat;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.KillExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.LaunchExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.LogTail;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RegisterApplication;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RegisterWorker;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.Registered;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestExecutor;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestLog;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.RequestStatus;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.UnregisterApplication;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.WorkerDraining;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.WorkerStatus;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** A version, a tag, and the message's fields in order. */
public final class ClusterCodec implements MessageCodec<ClusterMessage> {
    public static final ClusterCodec INSTANCE = new ClusterCodec();

    private static final int VERSION = 2;

    /** A message's tag is its place in this list. */
    private static final List<Form<?>> FORMS = List.of(
            new Form<>(
                    RegisterWorker.class,
                    (out, m) -> {
                        writeOffer(out, m.offer());
                        out.writeBoolean(m.draining());
                        out.writeList(m.running(), ClusterCodec::writeBooking);
                        out.writeList(m.ended(), ClusterCodec::writeEnded);
                    },
                    in -> new RegisterWorker(
                            readOffer(in),
                            in.readBoolean(),
                            in.readList(ClusterCodec::readBooking),
                            in.readList(ClusterCodec::readEnded))),
            new Form<>(
                    RegisterApplication.class,
                    (out, m) -> {
                        writeDescription(out, m.description());
                        out.writeMap(m.wanted(), ByteSink::writeString);
                    },
                    in -> new RegisterApplication(readDescription(in), in.readMap(ByteSource::readString))),
            new Form<>(
                    Registered.class,
                    (out, m) -> out.writeVarLong(m.timeout().toMillis()),
                    in -> new Registered(Duration.ofMillis(in.readVarLong()))),
            new Form<>(Heartbeat.class, (out, m) -> {}, in -> new Heartbeat()),
            new Form<>(Done.class, (out, m) -> {}, in -> new Done()),
            new Form<>(UnregisterApplication.class, (out, m) -> {}, in -> new UnregisterApplication()),
            new Form<>(WorkerDraining.class, (out, m) -> {}, in -> new WorkerDraining()),
            new Form<>(
                    RequestExecutor.class,
                    (out, m) -> {
                        out.writeString(m.executorId());
                        out.writeList(m.avoidedWorkers(), ByteSink::writeString);
                    },
                    in -> new RequestExecutor(in.readString(), in.readList(ByteSource::readString))),
            new Form<>(
                    LaunchExecutor.class,
                    (out, m) -> {
                        writeBooking(out, m.booking());
                        writeCommand(out, m.command());
                    },
                    in -> new LaunchExecutor(readBooking(in), readCommand(in))),
            new Form<>(KillExecutor.class, (out, m) -> writeKey(out, m.key()), in -> new KillExecutor(readKey(in))),
            new Form<>(
                    ExecutorQueued.class,
                    (out, m) -> writeStrings(out, m.executorId(), m.reason()),
                    in -> new ExecutorQueued(in.readString(), in.readString())),
            new Form<>(
                    ExecutorPlaced.class,
                    (out, m) -> writeStrings(out, m.executorId(), m.workerId()),
                    in -> new ExecutorPlaced(in.readString(), in.readString())),
            new Form<>(ExecutorEnded.class, ClusterCodec::writeEnded, ClusterCodec::readEnded),
            new Form<>(RequestStatus.class, (out, m) -> {}, in -> new RequestStatus()),
            new Form<>(ClusterStatus.class, ClusterCodec::writeStatus, ClusterCodec::readStatus),
            new Form<>(RequestLog.class, (out, m) -> out.writeString(m.name()), in -> new RequestLog(in.readString())),
            new Form<>(LogTail.class, (out, m) -> out.writeString(m.text()), in -> new LogTail(in.readString())));

    private ClusterCodec() {}

    @Override
    public void write(ClusterMessage message, ByteSink sink) {
        int tag = 0;
        while (!FORMS.get(tag).type().isInstance(message)) {
            tag++;
        }
        sink.writeVarLong(VERSION);
        sink.writeVarLong(tag);
        FORMS.get(tag).write(sink, message);
    }

    @Override
    public ClusterMessage read(ByteSource source) {
        int version = source.readCount();
        if (version != VERSION) {
            throw new MalformedBytesException("the sender speaks version " + version
                    + " of the standalone protocol and the receiver " + VERSION + "; run the same release on both");
        }
        int tag = source.readCount();
        if (tag >= FORMS.size()) {
            throw new MalformedBytesException("no message has the tag " + tag);
        }
        return FORMS.get(tag).reader().apply(source);
    }

    private record Form<M extends ClusterMessage>(
            Class<M> type, BiConsumer<ByteSink, M> writer, Function<ByteSource, M> reader) {
        void write(ByteSink out, ClusterMessage message) {
            writer.accept(out, type.cast(message));
        }
    }

    private static void writeStrings(ByteSink out, String... texts) {
        for (String text : texts) {
            out.writeString(text);
        }
    }

    private static void writeKey(ByteSink out, ExecutorKey key) {
        writeStrings(out, key.applicationId(), key.executorId());
    }

    private static ExecutorKey readKey(ByteSource in) {
        return new ExecutorKey(in.readString(), in.readString());
    }

    private static void writeBooking(ByteSink out, Booking booking) {
        writeKey(out, booking.key());
        out.writeVarLong(booking.cores());
        out.writeVarLong(booking.memoryBytes());
    }

    private static Booking readBooking(ByteSource in) {
        return new Booking(readKey(in), in.readCount(), in.readVarLong());
    }

    private static void writeOffer(ByteSink out, WorkerOffer offer) {
        writeStrings(out, offer.id(), offer.url());
        out.writeVarLong(offer.cores());
        out.writeVarLong(offer.memoryBytes());
    }

    private static WorkerOffer readOffer(ByteSource in) {
        return new WorkerOffer(in.readString(), in.readString(), in.readCount(), in.readVarLong());
    }

    private static void writeEnded(ByteSink out, ExecutorEnded ended) {
        writeKey(out, ended.key());
        out.writeString(ended.cause().reason());
        out.writeBoolean(ended.cause().blameless());
    }

    private static ExecutorEnded readEnded(ByteSource in) {
        return new ExecutorEnded(readKey(in), new ExitCause(in.readString(), in.readBoolean()));
    }

    private static void writeCommand(ByteSink out, Command command) {
        out.writeList(command.javaOptions(), ByteSink::writeString);
        out.writeList(command.classPath(), ByteSink::writeString);
        out.writeString(command.mainClass());
        out.writeList(command.arguments(), ByteSink::writeString);
        out.writeMap(command.environment(), ByteSink::writeString);
        out.writeMap(command.credentials(), ByteSink::writeString);
    }

    private static Command readCommand(ByteSource in) {
        return new Command(
                in.readList(ByteSource::readString),
                in.readList(ByteSource::readString),
                in.readString(),
                in.readList(ByteSource::readString),
                in.readMap(ByteSource::readString),
                in.readMap(ByteSource::readString));
    }

    private static void writeDescription(ByteSink out, ApplicationDescription application) {
        writeStrings(out, application.id(), application.name());
        out.writeVarLong(application.maxCores());
        out.writeVarLong(application.coresPerExecutor());
        out.writeVarLong(application.memoryPerExecutor());
        writeCommand(out, application.command());
        writeStrings(out, application.consoleAddress(), application.eventLogDirectory(), application.eventLogCodec());
    }

    private static ApplicationDescription readDescription(ByteSource in) {
        return new ApplicationDescription(
                in.readString(),
                in.readString(),
                in.readCount(),
                in.readCount(),
                in.readVarLong(),
                readCommand(in),
                in.readString(),
                in.readString(),
                in.readString());
    }

    private static void writeStatus(ByteSink sink, ClusterStatus status) {
        sink.writeList(status.workers(), (out, worker) -> {
            writeOffer(out, worker.offer());
            out.writeBoolean(worker.connected());
            out.writeBoolean(worker.draining());
            out.writeList(worker.executors(), ClusterCodec::writeBooking);
        });
        sink.writeList(status.applications(), (out, application) -> {
            writeDescription(out, application.description());
            out.writeBoolean(application.connected());
            out.writeVarLong(application.waitingExecutors());
        });
    }

    private static ClusterStatus readStatus(ByteSource source) {
        return new ClusterStatus(
                source.readList(in -> new WorkerStatus(
                        readOffer(in), in.readBoolean(), in.readBoolean(), in.readList(ClusterCodec::readBooking))),
                source.readList(in -> new ApplicationStatus(readDescription(in), in.readBoolean(), in.readCount())));
    }
}
