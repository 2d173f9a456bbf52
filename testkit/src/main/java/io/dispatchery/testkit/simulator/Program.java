package io.dispatchery.testkit.simulator;

import io.dispatchery.api.job.Stage;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/**
 * What the tasks of one simulated stage do.
 *
 * @param deterministic whether the same inputs give the same output
 * @param writes whether it has a block; if not, it can only end a job
 * @param counts whether it adds to an accumulator
 * @param cursed the partition that throws or kills its executor
 */
record Program(
        int number,
        Stage stage,
        boolean deterministic,
        boolean writes,
        boolean counts,
        long meanNanos,
        Curse curse,
        int cursed) {
    static final String KIND = "simulated";
    static final String GPU = "gpu";

    /** A lasting defect. */
    enum Curse {
        NONE,
        THROWS,
        KILLS_ITS_EXECUTOR,
        NEEDS_WHAT_NO_EXECUTOR_HAS
    }

    /** Executors know its program by the payload, and listeners by the name. */
    static Stage stageFor(int number, int partitions) {
        return Stage.of(KIND, ByteBuffer.allocate(Integer.BYTES).putInt(number).array(), partitions)
                .named(Integer.toString(number));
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
