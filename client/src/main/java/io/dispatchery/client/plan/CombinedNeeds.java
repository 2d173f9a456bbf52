package io.dispatchery.client.plan;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.Needs;
import java.util.HashMap;
import java.util.Map;

/** What a task needs when it must meet the needs of several steps or datasets. */
public final class CombinedNeeds {
    /** The needs of a step that was given none. */
    static final Needs NONE = new Needs(0, Map.of(), Map.of(), false);

    private CombinedNeeds() {}

    /**
     * The larger of each amount, every label, and a gang if either is one.
     *
     * @param subject what has both needs, for the error if no executor could meet them
     */
    @SuppressWarnings("ReferenceEquality") // It is only a short cut for the usual case.
    public static Needs of(Needs first, Needs second, String subject) {
        if (first == NONE || second == NONE) {
            return first == NONE ? second : first;
        }
        Map<String, Integer> resources = new HashMap<>(first.resources());
        second.resources().forEach((name, amount) -> resources.merge(name, amount, Math::max));
        Map<String, String> labels = new HashMap<>(first.labels());
        second.labels().forEach((name, value) -> {
            String other = labels.put(name, value);
            if (other != null && !other.equals(value)) {
                throw new DispatcheryException("\"" + subject + "\" needs both " + name + "=" + other + " and " + name
                        + "=" + value + ", and no executor can have both. Give each label to its own step, with"
                        + " needing(...) in place of with(...), and put cache() or repartition() between those steps");
            }
        });
        return new Needs(Math.max(first.cores(), second.cores()), resources, labels, first.gang() || second.gang());
    }
}
