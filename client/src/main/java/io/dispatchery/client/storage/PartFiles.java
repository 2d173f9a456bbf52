package io.dispatchery.client.storage;

import java.io.Serializable;
import java.util.List;

/**
 * The files that an attempt wrote.
 *
 * @param directories for each file in turn, where it belongs in the output: nothing, or names that each end in a slash
 */
public record PartFiles(long attempt, int partition, List<String> directories) implements Serializable {
    /** No name starts with another, since some providers delete by prefix. */
    static String stagedName(long attempt, int partition, int number) {
        return "attempt-" + attempt + "-" + partition + "-" + number + ".part";
    }
}
