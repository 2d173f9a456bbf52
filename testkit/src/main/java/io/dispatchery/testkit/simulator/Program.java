package io.dispatchery.testkit.simulator;

import io.dispatchery.api.job.Stage;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/**
 * What the tasks of one simulated stage do.
 *
 * @param deterministic whether the same inputs give the same output
 * @param percentEmpty how many of its outputs have no block
 * @param percentCounting how many of its outputs add to an accumulator
 * @param cursed the partition that throws or kills its executor
 */
record Program(
        int number,
        Stage stage,
        boolean deterministic,
        int percentEmpty,
        int percentCounting,
        long meanNanos,
        Curse curse,
        int cursed,
        Wait awaited) {
    static final String KIND = "simulated";
    static final String GPU = "gpu";

    /** The label that says whether an executor's id is "odd" or "even". */
    static final String ZONE = "zone";

    /** A lasting defect. */
    enum Curse {
        NONE,
        THROWS,
        KILLS_ITS_EXECUTOR,
        NEEDS_WHAT_NO_EXECUTOR_HAS
    }

    /** A program whose tasks each write a block, add to an accumulator, and succeed. */
    static Program plain(int number, Stage stage, long meanNanos) {
        return new Program(number, stage, true, 0, 100, meanNanos, Curse.NONE, 0, Wait.NONE);
    }

    /** Executors know its program by the payload, and listeners by the name. */
    static Stage stageFor(int number, int partitions) {
        return Stage.of(KIND, ByteBuffer.allocate(Integer.BYTES).putInt(number).array(), partitions)
                .named(Integer.toString(number));
    }

    static Stage valueStageFor(int number) {
        return Stage.ofValue(KIND, stageFor(number, 1).payload()).named(Integer.toString(number));
    }

    /** The number of the program that a stage's payload stands for. */
    static int numberIn(byte[] payload) {
        return ByteBuffer.wrap(payload).getInt();
    }

    boolean has(Curse kind, int partition) {
        return curse == kind && cursed == partition;
    }

    /** The partitions of an input that a partition reads. */
    static IntStream producers(Stage.Input input, int partition) {
        IntStream all = IntStream.range(0, input.stage().partitions());
        return input.oneToOne() ? all.filter(producer -> producer + input.offset() == partition) : all;
    }
}
