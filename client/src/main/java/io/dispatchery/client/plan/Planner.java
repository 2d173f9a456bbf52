package io.dispatchery.client.plan;

import static java.util.Objects.requireNonNull;

import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.core.jar.ClassLoaders;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Turns nodes into the stages of one job. A node that is reached twice is planned once, so its shuffles run once. */
public final class Planner {
    private final ClassLoader loader;
    private final Serializer serializer;
    private final Needs needs;
    private final IdentityHashMap<Node<?>, Fragment<?>> planned = new IdentityHashMap<>(4);
    private @Nullable ClassLoader otherLoader;

    /** @param serializer the one for that loader */
    public Planner(ClassLoader loader, Serializer serializer, Needs needs) {
        this.loader = loader;
        this.serializer = serializer;
        this.needs = needs;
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

    @SuppressWarnings("unchecked") // A node is stored only with its own fragment.
    public <T> Fragment<T> fragment(Node<T> node) {
        if (!planned.containsKey(node)) {
            planAncestorsFirst(node);
        }
        return (Fragment<T>) requireNonNull(planned.get(node));
    }

    /**
     * Finishes a fragment.
     *
     * @param step what the stage does with the fragment's records
     * @param bare a stage with no inputs, whose payload runs the fragment's operator
     */
    public Stage stage(Fragment<?> fragment, String step, Stage bare) {
        Stage stage = bare.named(fragment.name() + " > " + step).withNeeds(needs);
        if (!fragment.inputs().isEmpty()) {
            stage = stage.withInputs(fragment.inputs());
        }
        return fragment.arguments().isEmpty() ? stage : stage.withArguments(fragment.arguments());
    }

    <T> Fragment<T> read(Node.Stored<T> records) {
        if (!ClassLoaders.isAncestorOrSelf(records.loader(), otherLoader != null ? otherLoader : loader)) {
            otherLoader = records.loader();
        }
        return records.fragment();
    }

    private void planAncestorsFirst(Node<?> last) {
        Deque<Node<?>> path = new ArrayDeque<>(4);
        path.push(last);
        while (!path.isEmpty()) {
            Node<?> node = path.element();
            Node.Stored<?> shortcut = node.shortcut();
            if (planned.containsKey(node)) {
                path.pop();
            } else if (shortcut != null) {
                planned.put(path.pop(), read(shortcut));
            } else if (!pushUnplannedParents(node, path)) {
                planned.put(path.pop(), node.plan(this));
            }
        }
    }

    private boolean pushUnplannedParents(Node<?> node, Deque<Node<?>> path) {
        int before = path.size();
        for (Node<?> parent : node.parents()) {
            if (!planned.containsKey(parent)) {
                path.push(parent);
            }
        }
        return path.size() > before;
    }
}
