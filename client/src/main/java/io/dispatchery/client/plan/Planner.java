package io.dispatchery.client.plan;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.BroadcastLease;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.core.jar.ClassLoaders;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns nodes into the stages of one job. A node that is reached twice is planned once, so its shuffles run once. */
public final class Planner {
    private final ClassLoader loader;
    private final Serializer serializer;
    private final Needs needs;
    private final Set<BroadcastLease> broadcasts;
    private final IdentityHashMap<Node<?>, Fragment<?>> planned = new IdentityHashMap<>(4);
    private @Nullable ClassLoader otherLoader;
    private Snapshot.@Nullable Parts parts;
    private @Nullable List<Object> kept;

    /** The node that was asked for first, the one that is being planned, and those that are run more than once. */
    private @Nullable Node<?> root;

    private @Nullable Node<?> current;
    private @Nullable Set<Node<?>> repeated;

    /** The needs of the node that is being planned, which every stage that it finishes has too. */
    private Needs stepNeeds = CombinedNeeds.NONE;

    /**
     * @param serializer the one for that loader
     * @param broadcasts gains the lease of each broadcast whose handle is encoded; the next stage takes them out
     */
    public Planner(ClassLoader loader, Serializer serializer, Needs needs, Set<BroadcastLease> broadcasts) {
        this.loader = loader;
        this.serializer = serializer;
        this.needs = needs;
        this.broadcasts = broadcasts;
    }

    /** Starts to gather what a snapshot of this plan needs. To be called before any planning. */
    public Snapshot.Parts forSnapshot() {
        parts = new Snapshot.Parts();
        return parts;
    }

    /** Where the classes of the planned stages come from. */
    public ClassLoader loader() {
        return loader;
    }

    public Serializer serializer() {
        return serializer;
    }

    /** The loader of records that the plan reads and whose classes its own loader may lack, if there is one. */
    public @Nullable ClassLoader otherLoader() {
        return otherLoader;
    }

    /** Keeps an object of the driver's reachable for as long as the planned stages are. */
    public void keep(Object needed) {
        if (kept == null) {
            kept = new ArrayList<>();
        }
        kept.add(needed);
    }

    @SuppressWarnings("unchecked") // A node is stored only with its own fragment.
    public <T> Fragment<T> fragment(Node<T> node) {
        if (!planned.containsKey(node)) {
            root = root == null ? node : root;
            planAncestorsFirst(node);
        }
        return (Fragment<T>) requireNonNull(planned.get(node));
    }

    /**
     * Whether the node that is being planned, which needs this parent's records placed in that way, can read them with
     * no shuffle. One that the plan runs twice keeps its shuffle, so that the steps before it still run once.
     */
    public boolean canReadInPlace(Node<?> parent, HashPartitioning wanted) {
        Fragment<?> records = fragment(parent);
        if (!wanted.equals(parent.partitioning()) || !records.canRunInPlace()) {
            return false;
        } else if (records.onlyReads()) {
            return true;
        } else if (repeated == null) {
            repeated = RepeatedNodes.of(requireNonNull(root));
        }
        return !repeated.contains(requireNonNull(current));
    }

    /**
     * Finishes a fragment.
     *
     * @param step what the stage does with the fragment's records
     * @param bare a stage with no inputs, whose payload runs the fragment's operator
     */
    public Stage stage(Fragment<?> fragment, String step, Stage bare) {
        String name = fragment.name() + " > " + step;
        Needs ofSteps = CombinedNeeds.of(fragment.needs(), stepNeeds, name);
        Stage stage = bare.named(name)
                .withNeeds(CombinedNeeds.of(needs, ofSteps, name))
                .withCodeId(codeId(fragment, step));
        if (!fragment.inputs().isEmpty()) {
            stage = stage.withInputs(fragment.inputs());
        }
        // Any stage of the plan may name them, since the job or the cache needs all its stages for equally long.
        if (!broadcasts.isEmpty()) {
            stage = stage.withBroadcastLeases(broadcasts);
            broadcasts.clear();
        }
        List<List<Blob>> arguments = fragment.arguments();
        if (parts != null) {
            Blob payload = new Blob(bare.payload());
            stage = stage.withPayload(payload);
            parts.blobs.add(payload);
            arguments.forEach(parts.blobs::addAll);
        }
        if (kept != null) {
            stage = stage.withPayload(new Keeping(stage, kept));
            kept = null;
        }
        return arguments.isEmpty() ? stage : withArguments(stage, arguments);
    }

    private static Stage withArguments(Stage stage, List<List<Blob>> arguments) {
        List<List<String>> hosts = new ArrayList<>(arguments.size());
        boolean any = false;
        for (List<Blob> parts : arguments) {
            // A union puts its own parts before those of the source.
            List<String> preferred = parts.isEmpty() ? List.of() : parts.get(parts.size() - 1).preferredHosts;
            hosts.add(preferred);
            any |= !preferred.isEmpty();
        }
        return (any ? stage.withPreferredHosts(hosts) : stage)
                .withArguments(partition -> Blob.join(arguments.get(partition)));
    }

    /** The payload of a stage, and what has to live as long as that. */
    private record Keeping(Stage stage, List<Object> kept) implements Supplier<byte[]> {
        @Override
        public byte[] get() {
            return stage.payload();
        }
    }

    /** Stages count as alike if they have the same steps, functions and size, and so does the first that they read. */
    private static long codeId(Fragment<?> fragment, String step) {
        long input = fragment.inputs().isEmpty()
                ? 0
                : fragment.inputs().get(0).stage().codeId();
        long own = 31 * (31 * fragment.codeId() + fragment.name().hashCode()) + step.hashCode();
        return 31 * (31 * own + fragment.partitions()) + input;
    }

    boolean isGang(Fragment<?> fragment) {
        return needs.gang() || fragment.needs().gang();
    }

    /** The fragment of a stage that was planned with these parts, which a cache of this plan then counts as its own. */
    public <T> Fragment<T> read(Node.Stored<T> records, List<Snapshot.Parts> plannedWith) {
        for (Snapshot.Parts earlier : parts == null ? List.<Snapshot.Parts>of() : plannedWith) {
            requireNonNull(parts).sources.addAll(earlier.sources);
            parts.blobs.addAll(earlier.blobs);
        }
        return read(records);
    }

    <T> Fragment<T> read(Node.Stored<T> records) {
        if (!ClassLoaders.isAncestorOrSelf(records.loader(), otherLoader != null ? otherLoader : loader)) {
            otherLoader = records.loader();
        }
        broadcasts.addAll(records.broadcasts());
        return records.fragment();
    }

    private void planAncestorsFirst(Node<?> last) {
        Deque<Node<?>> path = new ArrayDeque<>(4);
        path.push(last);
        while (!path.isEmpty()) {
            Node<?> node = path.element();
            Snapshot<?> snapshot = node.snapshot;
            Node.Recipe<?> recipe = node.recipe;
            if (planned.containsKey(node)) {
                path.pop();
            } else if (snapshot != null) {
                planned.put(path.pop(), read(snapshot.records()));
                if (parts != null) {
                    parts.sources.add(snapshot);
                } else {
                    // A job keeps the caches that it reads. A cache does not, or an iteration would keep all its
                    // rounds.
                    keep(node);
                }
            } else if (!pushUnplannedParents(recipe, path)) {
                current = node;
                stepNeeds = node.needs;
                Fragment<?> fragment = recipe.plan(this);
                stepNeeds = CombinedNeeds.NONE;
                planned.put(path.pop(), node.hasNeeds() ? fragment.needing(node.needs) : fragment);
            }
        }
    }

    private boolean pushUnplannedParents(Node.Recipe<?> recipe, Deque<Node<?>> path) {
        int before = path.size();
        for (Node<?> parent : recipe.parents()) {
            if (!planned.containsKey(parent)) {
                path.push(parent);
            }
        }
        return path.size() > before;
    }
}
