package io.dispatchery.core.protocol;

/** The words for a result that is too large, which executors and the driver both find. */
public final class ResultLimit {
    private ResultLimit() {}

    public static String exceeded(long bytes, long limit) {
        return "a result of at least " + bytes + " bytes is above the limit of " + limit
                + " bytes, which is the setting result.max or what the heaps allow; raise it or executor.memory, or save the data to files";
    }
}
