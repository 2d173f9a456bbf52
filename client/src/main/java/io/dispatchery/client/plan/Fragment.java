package io.dispatchery.client.plan;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import java.util.List;

/**
 * The start of a stage: operators that run as one, and what they read. {@link Planner#stage} finishes it.
 *
 * @param name its steps, for people
 * @param inputs the stages that it reads, which its operators reach by {@link Partition#input}
 * @param arguments the parts of each partition's bytes, or an empty list
 * @param depth how deeply its operators nest
 * @param width how many branches of unions, and inputs that are read in place, its operator holds; at least one
 * @param codeId stands for the user's functions that it calls
 * @param needs what its steps need, beyond what the job gives every stage
 */
public record Fragment<T>(
        String name,
        Operator<T> operator,
        int partitions,
        List<Stage.Input> inputs,
        List<List<Blob>> arguments,
        int depth,
        int width,
        long codeId,
        Needs needs) {
    /** Operators are serialized and run by recursion, and this many fit a default stack with room to spare. */
    static final int MAX_DEPTH = 300;

    // A longer or wider fragment is shuffled all the same, so that a loop of keyed steps cannot nest without end.
    private static final int DEEPEST_IN_PLACE = 16;
    private static final int WIDEST_IN_PLACE = 4;

    private static final int LONGEST_NAME = 80;
    private static final String MORE = " > ...";

    public Fragment {
        if (depth > MAX_DEPTH) {
            throw new DispatcheryException("more than " + MAX_DEPTH + " operations follow one another with no shuffle ("
                    + name + "); loop inside one function, or call cache() along the way");
        }
    }

    /** A fragment whose operator makes its records, or reads them from earlier stages. */
    public static <T> Fragment<T> source(String name, Operator<T> operator, int partitions, List<Stage.Input> inputs) {
        return new Fragment<>(name, operator, partitions, inputs, List.of(), 1, 1, 0, CombinedNeeds.NONE);
    }

    /** A fragment whose operator makes each partition from its argument. */
    public static <T> Fragment<T> ofArguments(String name, Operator<T> operator, List<byte[]> arguments) {
        return ofBlobs(name, operator, arguments.stream().map(Blob::new).toList());
    }

    /** As {@link #ofArguments}, for arguments that may prefer hosts. */
    public static <T> Fragment<T> ofBlobs(String name, Operator<T> operator, List<Blob> arguments) {
        List<List<Blob>> blobs = arguments.stream().map(List::of).toList();
        return new Fragment<>(name, operator, blobs.size(), List.of(), blobs, 1, 1, 0, CombinedNeeds.NONE);
    }

    /** This fragment and one more step, whose operator wraps this one's. */
    public <R> Fragment<R> then(String step, Operator<R> next) {
        String longer = name.length() < LONGEST_NAME ? name + " > " + step : name.endsWith(MORE) ? name : name + MORE;
        return new Fragment<>(longer, next, partitions, inputs, arguments, depth + 1, width, codeId, needs);
    }

    /** This fragment, with the class of one more function in its code id. What the function captures does not count. */
    public Fragment<T> calling(Object function) {
        long id = 31 * codeId + function.getClass().hashCode();
        return new Fragment<>(name, operator, partitions, inputs, arguments, depth, width, id, needs);
    }

    /** Whether a keyed step may run this fragment in its own stage. One with needs keeps them to a stage of its own. */
    boolean canRunInPlace() {
        return depth <= DEEPEST_IN_PLACE
                && width <= WIDEST_IN_PLACE
                && arguments.isEmpty()
                && needs.equals(CombinedNeeds.NONE);
    }

    /** Whether it only reads a shuffle, a cache or a source, with no step after that. */
    boolean onlyReads() {
        return depth == 1 && width == 1;
    }

    /**
     * This fragment, whose operator runs the other's in place of reading a shuffle. It has the other's inputs already.
     */
    public Fragment<T> holding(Fragment<?> other) {
        long id = 31 * codeId + other.codeId;
        return new Fragment<>(name, operator, partitions, inputs, arguments, depth, width + other.width, id, needs);
    }

    /** This fragment, with the needs of one more step. */
    Fragment<T> needing(Needs more) {
        Needs all = CombinedNeeds.of(needs, more, name);
        return new Fragment<>(name, operator, partitions, inputs, arguments, depth, width, codeId, all);
    }
}
