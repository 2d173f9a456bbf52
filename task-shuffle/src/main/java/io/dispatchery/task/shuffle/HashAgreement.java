package io.dispatchery.task.shuffle;

import io.dispatchery.api.task.PermanentFailureException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;

/**
 * Checks that all writers of a shuffle have hashed each class in one way. The way depends on the class's code and the
 * JDK's, which can differ between nodes. Every writer reports to the first partition, so that one sees any
 * disagreement, wherever the keys went. Whoever reads partitions in place has to bring their reports together itself.
 */
public final class HashAgreement implements Serializable {
    private static final long serialVersionUID = 1;

    private final HashMap<String, String> hashings = new HashMap<>();

    /** An agreement that has seen no report. */
    public HashAgreement() {}

    /** Takes one writer's report of how it has hashed the classes with these names. Returns this. */
    public HashAgreement check(Map<String, String> report) {
        report.forEach((type, hashing) -> {
            String earlier = hashings.putIfAbsent(type, hashing);
            if (earlier != null && !earlier.equals(hashing)) {
                throw new PermanentFailureException(type
                        + " cannot be a key, or part of one: one executor hashes it by "
                        + earlier + " and another by " + hashing + ", so equal keys might not meet; give all executors"
                        + " the same class file for it and the same Java, or give a key strategy (withKeyStrategy)");
            }
        });
        return this;
    }

    /** Takes all the reports that another has taken. Returns this. */
    public HashAgreement merge(HashAgreement other) {
        return check(other.hashings);
    }
}
