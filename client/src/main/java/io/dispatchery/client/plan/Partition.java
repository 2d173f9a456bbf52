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
 * @param position the record that the operator is at
 * @param blame shared by all operators of the attempt
 */
public record Partition(
        TaskContext context,
        Serializer serializer,
        int index,
        int firstInput,
        int firstArgumentByte,
        Position position,
        Blame blame) {
    /** The partition that an attempt runs. */
    public static Partition of(TaskContext context, Serializer serializer) {
        return new Partition(context, serializer, context.partition(), 0, 0, new Position(), new Blame());
    }

    /** The input with this index in the operator's fragment. */
    public TaskInput input(int number) {
        return context.input(firstInput + number);
    }

    /** This partition, as an operator sees it whose inputs start at this one of the current operator's. */
    public Partition fromInput(int number) {
        return new Partition(context, serializer, index, firstInput + number, firstArgumentByte, position, blame);
    }

    /** This partition, as a branch of a union sees it. */
    Partition ofBranch(int ownIndex, int ownInput, int ownArgumentByte) {
        return new Partition(context, serializer, ownIndex, ownInput, ownArgumentByte, position, blame);
    }

    /** This partition, for the steps before one that may take records some time before it uses them. */
    public Partition readAhead() {
        return at(position.newAhead());
    }

    /** This partition, for steps whose position says nothing about that of the current one. */
    public Partition apart() {
        return at(new Position());
    }

    private Partition at(Position other) {
        return new Partition(context, serializer, index, firstInput, firstArgumentByte, other, blame);
    }

    /** Makes the operator, which failures call by this name, the source of the records. It counts them in the result. */
    public Position startSource(String name) {
        position.start(name, index);
        return position;
    }

    /** Notes that a step's own code threw this, at the current record. */
    public void threw(String step, Throwable failure) {
        blame.set(failure, step, index, position.mark());
    }

    /** As {@link #threw}, unless the failure only passes through the step, from another that threw it. */
    public void threwOrPassed(String step, Throwable failure) {
        if (!blame.explains(failure)) {
            threw(step, failure);
        }
    }

    /** Notes that the source threw this, between two records. */
    public void sourceThrew(Throwable failure) {
        blame.set(failure, position.source(), index, null);
    }

    /** Notes that this failure names its place itself. */
    public void leaveUnexplained(Throwable failure) {
        blame.set(failure, null, index, null);
    }

    /** Tells the attempt where its failure was thrown: in the stage's last step, unless another has said otherwise. */
    public void report(String lastStep, Throwable failure) {
        try {
            threwOrPassed(lastStep, failure);
            String place = context.isKilled() ? null : blame.describe();
            if (place != null) {
                context.failedAt(place);
            }
        } catch (RuntimeException | Error e) {
            // The failure matters more than its place, for which there may be no memory left.
        }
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
