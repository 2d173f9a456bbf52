package io.dispatchery.client.graph;

import java.io.Serializable;

/**
 * How tasks name a ref of their cluster.
 *
 * @param attemptId the attempt that made it, or {@link #DRIVER}
 */
public record RefId(long attemptId, long number) implements Serializable {
    public static final long DRIVER = -1;
}
