package io.dispatchery.client.plan;

import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.TaskContext;
import io.dispatchery.api.task.TaskInput;

/**
 * The partition that an operator is asked for. Under a union, its numbers are not those of the stage.
 *
 * @param index its index in the operator's own dataset
 * @param firstInput where the inputs of the operator's {@link Fragment} start among those of the stage
 * @param firstArgumentByte where its argument starts in that of the stage's partition
 */
public record Partition(TaskContext context, Serializer serializer, int index, int firstInput, int firstArgumentByte) {
    /** The partition that an attempt runs. */
    public static Partition of(TaskContext context, Serializer serializer) {
        return new Partition(context, serializer, context.partition(), 0, 0);
    }

    /** The input with this index in the operator's fragment. */
    public TaskInput input(int number) {
        return context.input(firstInput + number);
    }

    /** This partition, as an operator sees it whose inputs start at this one of the current operator's. */
    public Partition fromInput(int number) {
        return new Partition(context, serializer, index, firstInput + number, firstArgumentByte);
    }

    /** The bytes that the operator's fragment has for this partition. */
    public ByteSource argument() {
        byte[] whole = context.argument();
        return new ByteSource(whole, firstArgumentByte, whole.length - firstArgumentByte);
    }

    /** Borrows a codec until the attempt ends. */
    public Serializer.Codec codec() {
        Serializer.Codec codec = serializer.codec();
        context.onCompletion(codec);
        return codec;
    }
}
