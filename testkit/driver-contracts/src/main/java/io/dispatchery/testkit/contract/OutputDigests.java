package io.dispatchery.testkit.contract;

import io.dispatchery.api.job.Stage;
import io.dispatchery.api.task.Task;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;

/** The task kind by which {@link TaskContract} compares outputs. Public only for ServiceLoader. */
public final class OutputDigests implements Task.Provider {
    private static final String KIND = "output-digest";
    private static final int SEGMENTS = 64;

    public OutputDigests() {}

    /** A stage whose results are digests of what the given one's partitions wrote as their output. */
    static Stage of(Stage producer) {
        return Stage.of(KIND, new byte[0], producer.partitions())
                .withInputs(List.of(Stage.Input.oneToOne(producer, 0)));
    }

    @Override
    public String name() {
        return KIND;
    }

    @Override
    public Task prepare(byte[] payload, Task.Context host) {
        return context -> {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            for (int segment = 0; segment < SEGMENTS; segment++) {
                digest.update((byte) segment);
                context.input(0)
                        .read(segment)
                        .transferTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
            }
            return digest.digest();
        };
    }
}
