package io.dispatchery.task.result;

import com.google.auto.service.AutoService;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.Task;
import io.dispatchery.api.task.TaskContext;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Makes an actor's object, runs calls on it, and closes it. The object is a resident, and the other stages are pinned to it. */
public final class ActorTask implements Task {
    public static final String KIND = "actor";

    // What an attempt does, which is the first byte of the payload.
    private static final int CREATE = 0;
    private static final int CALL = 1;
    private static final int CLOSE = 2;

    private final byte[] payload;

    /** Where an object is: its executor, and the attempt that made it. */
    public record Address(String executorId, long attemptId) {
        /** Reads the result of a stage from {@link #create}. */
        public static Address of(byte[] result) {
            ByteSource in = new ByteSource(result);
            return new Address(in.readString(), in.readVarLong());
        }
    }

    /** An encoded message. The object is applied to that and to the argument, if there is one. */
    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes, never compared.
    public record Call(byte[] message, ValueTask.@Nullable Argument argument) {}

    private ActorTask(byte[] payload) {
        this.payload = payload;
    }

    /**
     * A stage that runs an encoded {@link ValueFunction}, whose value is the object. That is a {@code ValueFunction} too, and
     * never travels. Run the stage {@linkplain Stage#asResident as a resident}.
     */
    public static Stage create(byte[] function) {
        ByteSink out = new ByteSink(function.length + 8);
        out.write(CREATE);
        out.writeBytes(function);
        return Stage.of(KIND, out.toByteArray(), 1);
    }

    /**
     * A stage that runs the first of these calls, and as many more as are brief. Its result is a {@link CallReport}. A call
     * whose argument another stage produces comes alone.
     *
     * @param batch higher than that of any earlier stage for the object, since no batch runs twice or after a later one
     */
    public static Stage calls(Address object, long batch, List<Call> calls) {
        ByteSink out = start(CALL, object);
        out.writeVarLong(batch);
        out.writeVarLong(calls.size());
        calls.forEach(call -> CallBatch.write(call, out));
        Stage stage = pinned(out, object);
        return calls.get(0).argument instanceof ValueTask.Produced produced
                ? stage.withInputs(List.of(Stage.Input.oneToOne(produced.stage(), 0)))
                : stage;
    }

    /** A stage that closes the object, if that is {@link AutoCloseable}. */
    public static Stage close(Address object) {
        return pinned(start(CLOSE, object), object);
    }

    private static ByteSink start(int operation, Address object) {
        ByteSink out = new ByteSink();
        out.write(operation);
        out.writeVarLong(object.attemptId);
        return out;
    }

    /** The resident holds whatever the actor needs, so these stages take no slot and wait for no task. */
    private static Stage pinned(ByteSink payload, Address object) {
        return Stage.of(KIND, payload.toByteArray(), 1)
                .withNeeds(new Needs(0, Map.of(), Map.of(Needs.EXECUTOR_LABEL, object.executorId), false))
                .withCodeId(CALL);
    }

    @Override
    public byte[] run(TaskContext context) throws Exception {
        ByteSource in = new ByteSource(payload);
        int operation = in.readByte();
        return switch (operation) {
            case CREATE -> construct(in.readBytes(), context);
            case CALL -> new CallBatch((ActorObject) context.resident(in.readVarLong()), in, context).run();
            case CLOSE -> {
                context.resident(in.readVarLong()).close();
                yield new byte[0];
            }
            default -> throw new MalformedBytesException("an actor's task has no operation " + operation);
        };
    }

    private static byte[] construct(byte[] encoded, TaskContext context) throws Exception {
        ValueFunction function =
                (ValueFunction) Objects.requireNonNull(context.serializer().deserialize(encoded));
        context.keepResident(new ActorObject((ValueFunction) Objects.requireNonNull(function.apply(List.of()))));
        ByteSink address = new ByteSink();
        address.writeString(context.executorId());
        address.writeVarLong(context.attemptId());
        return address.toByteArray();
    }

    /** Offers the kind {@value #KIND}. */
    @AutoService(Task.Provider.class)
    @SuppressWarnings("exports") // Only the build reads the annotation.
    public static final class Provider implements Task.Provider {
        /** For {@link java.util.ServiceLoader}. */
        public Provider() {}

        @Override
        public String name() {
            return KIND;
        }

        @Override
        public Task prepare(byte[] payload, Context context) {
            return new ActorTask(payload);
        }
    }
}
