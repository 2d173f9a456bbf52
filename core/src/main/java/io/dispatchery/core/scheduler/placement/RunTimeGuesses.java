package io.dispatchery.core.scheduler.placement;

import io.dispatchery.api.job.Stage;
import io.dispatchery.core.scheduler.graph.StageState;
import io.dispatchery.core.scheduler.plan.RunTime;
import io.dispatchery.core.scheduler.plan.StageWork;
import java.util.zip.CRC32C;

/**
 * How long the attempts of earlier stages with the same code took, so that a short stage is known to be one before its
 * first report. A wrong guess costs little, since executors give back what waits in their queues.
 */
final class RunTimeGuesses {
    private static final int ENTRIES = 1 << 10;

    /** Sending a longer payload takes more time than a guess could save. */
    private static final int MAX_HASHED_BYTES = 64 << 10;

    private final long[] identities = new long[ENTRIES];
    private final long[] latest = new long[ENTRIES];
    private final long[] guesses = new long[ENTRIES];

    /** The code that has waited for other tasks. It gets no guess, since queues would unfold a recursion level by level. */
    private final long[] waiting = new long[ENTRIES];

    /** Gives the stage its guess, unless it has had one.  */
    void guess(StageWork work) {
        RunTime runTime = work.runTime();
        if (!runTime.hasGuess()) {
            long identity = identityOf(work.stage());
            int entry = entryOf(identity);
            boolean known = identity != 0 && identities[entry] == identity && waiting[entry] != identity;
            runTime.guess(identity, known ? guesses[entry] : 0);
        }
    }

    /** Keeps the lesser of the last two means, since a single slow stage has often just met a pause. */
    void finished(RunTime runTime) {
        int entry = entryOf(runTime.identity());
        long mean = runTime.meanNanos();
        guesses[entry] = identities[entry] == runTime.identity() ? Math.min(latest[entry], mean) : mean;
        identities[entry] = runTime.identity();
        latest[entry] = mean;
    }

    /** An attempt of the stage has given up its cores to wait. */
    void waits(RunTime runTime) {
        runTime.attemptWaits();
        waiting[entryOf(runTime.identity())] = runTime.identity();
    }

    /** The stage's attempts have waited in a queue for too long, so its guess may have been wrong. */
    void withdraw(RunTime runTime) {
        runTime.guess(runTime.identity(), 0);
        identities[entryOf(runTime.identity())] = 0;
    }

    /** The kind, the class loader, and the stage's {@linkplain Stage#codeId code id} or else its payload. */
    private static long identityOf(StageState stage) {
        Stage spec = stage.spec();
        long code = spec.codeId();
        if (code == 0) {
            byte[] payload;
            try {
                payload = spec.payload();
            } catch (RuntimeException | OutOfMemoryError e) {
                throw new UnsendableStageException(stage, e);
            }
            if (payload.length > MAX_HASHED_BYTES) {
                return 0;
            }
            CRC32C crc = new CRC32C();
            crc.update(payload);
            code = crc.getValue();
        }
        return 8191 * (8191 * code + stage.code().id()) + spec.kind().hashCode();
    }

    private static int entryOf(long identity) {
        return Long.hashCode(identity) & (ENTRIES - 1);
    }
}
