package io.dispatchery.task.result;

import com.google.auto.service.AutoService;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.bytes.MalformedBytesException;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.Task;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.api.task.TaskInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes one value from others: a node of a task graph. A small value is in the {@linkplain Values result}, and a large one
 * in the stage's block.
 */
public final class ValueTask implements Task {
    public static final String KIND = "value";

    // What an attempt does, which is the first byte of its argument. With no argument it computes from nothing.
    private static final int COMPUTE = 0;
    private static final int STORE = 1;
    private static final int FETCH = 2;

    private final byte[] payload;
    private final Serializer serializer;

    /** One argument of a function. */
    public sealed interface Argument {}

    /** A result that {@linkplain Values#holdsValue holds} the argument, and travels with the stage. */
    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes, never compared.
    public record Constant(byte[] result) implements Argument {}

    /** The value of another stage of this kind, whose encoding had this length. */
    public record Produced(Stage stage, long length) implements Argument {}

    private ValueTask(byte[] payload, Serializer serializer) {
        this.payload = payload;
        this.serializer = serializer;
    }

    /** A stage that runs the function with no arguments. The function is captured now, or refused if it cannot travel. */
    public static Stage stage(ValueFunction function, Serializer serializer) {
        return Stage.ofValue(KIND, serializer.serialize(function));
    }

    /** A copy of a {@link #stage} with these arguments. It prefers to run beside the largest. */
    public static Stage withArguments(Stage stage, List<Argument> arguments) {
        if (arguments.isEmpty()) {
            return stage;
        }
        Produced largest = null;
        for (Argument argument : arguments) {
            if (argument instanceof Produced produced && (largest == null || produced.length > largest.length)) {
                largest = produced;
            }
        }
        List<Stage.Input> inputs = new ArrayList<>();
        if (largest != null) {
            inputs.add(Stage.Input.oneToOne(largest.stage, 0));
        }
        ByteSink out = new ByteSink();
        out.write(COMPUTE);
        for (Argument argument : arguments) {
            out.writeBoolean(argument instanceof Constant);
            if (argument instanceof Constant constant) {
                out.writeBytes(constant.result);
            } else if (argument.equals(largest)) {
                out.writeVarLong(0);
            } else {
                out.writeVarLong(inputs.size());
                inputs.add(Stage.Input.oneToOne(((Produced) argument).stage, 0));
            }
        }
        return (largest == null ? stage : stage.withInputs(inputs).withFirstInputBytes(largest.length))
                .withArguments(List.of(out.toByteArray()));
    }

    /** A stage whose value is the one that this result holds. */
    public static Stage store(Supplier<byte[]> result) {
        return copying(STORE).withPayload(result).named("store");
    }

    /** A stage whose result holds the value of another, however large that is. */
    public static Stage fetch(Stage value) {
        return copying(FETCH)
                .withInputs(List.of(Stage.Input.oneToOne(value, 0)))
                .named("get");
    }

    /** Copying takes no slot, so that it waits for no task. */
    private static Stage copying(int operation) {
        return Stage.ofValue(KIND, new byte[0])
                .withArguments(List.of(new byte[] {(byte) operation}))
                .withNeeds(Needs.ONE_CORE.withCores(0))
                .withCodeId(operation);
    }

    @Override
    public byte[] run(TaskContext context) throws Exception {
        ByteSource argument = new ByteSource(context.argument());
        int operation = argument.hasMore() ? argument.readByte() : COMPUTE;
        return switch (operation) {
            case COMPUTE -> compute(argument, context);
            case STORE -> ValueWriter.copy(payload, context);
            case FETCH -> fetch(context.input(0), context);
            default -> throw new MalformedBytesException("a value task has no operation " + operation);
        };
    }

    private byte[] compute(ByteSource encoded, TaskContext context) throws Exception {
        List<@Nullable Object> arguments = new ArrayList<>();
        while (encoded.hasMore()) {
            arguments.add(
                    encoded.readBoolean()
                            ? Values.decode(encoded.readBytes(), serializer)
                            : read(context.input(encoded.readCount()), serializer));
        }
        ValueFunction function = (ValueFunction) serializer.copies(payload).get();
        return ValueWriter.write(function.apply(arguments), serializer, context);
    }

    static @Nullable Object read(TaskInput input, Serializer serializer) throws Exception {
        byte[] result = input.result();
        return Values.holdsValue(result) ? Values.decode(result, serializer) : input.decode(Values.segment(result));
    }

    private static byte[] fetch(TaskInput input, TaskContext context) throws IOException {
        byte[] result = input.result();
        if (Values.holdsValue(result)) {
            return result;
        }
        long length = Values.length(result);
        context.checkResultSize(length);
        byte[] whole = Values.holding(Math.toIntExact(length));
        input.read(Values.segment(result)).readNBytes(whole, Values.HEADER_BYTES, (int) length);
        return whole;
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
            return new ValueTask(payload, context.serializer());
        }
    }
}
