package io.dispatchery.client.plan;

import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.client.plan.Branches.Branch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;

/** The partitions of one node and then those of another, in one stage. */
public final class Union<T> implements Node.Recipe<T> {
    /** Every task decodes up to this many branches, which is cheaper than sending each its own. */
    private static final int WIDEST_IN_PAYLOAD = 32;

    private final Node<T> first;
    private final Node<T> second;

    private final Storage storage;

    /** Gives a fragment a stage of its own, and returns the fragment that reads that stage. */
    public interface Storage {
        <T> Fragment<T> store(Planner planner, Fragment<T> fragment);
    }

    private Union(Node<T> first, Node<T> second, Storage storage) {
        this.storage = storage;
        this.first = first;
        this.second = second;
    }

    public static <T> Node<T> of(Node<T> first, Node<T> second, Storage storage) {
        return new Node<>(
                (long) first.partitions() + second.partitions(),
                new Union<>(first, second, storage),
                first.size.plus(second.size));
    }

    @Override
    public List<Node<?>> parents() {
        return Collections.unmodifiableList(members());
    }

    @Override
    public Fragment<T> plan(Planner planner) {
        List<Fragment<T>> members =
                members().stream().map(member -> branch(planner, member)).toList();
        List<Branch<T>> branches = new ArrayList<>();
        List<Stage.Input> inputs = new ArrayList<>();
        List<List<Blob>> arguments = new ArrayList<>();
        int offset = 0;
        int depth = 0;
        int width = 0;
        long codeId = 0;
        Needs needs = CombinedNeeds.NONE;
        for (Fragment<T> fragment : members) {
            branches.add(new Branch<>(fragment.operator(), offset, inputs.size()));
            for (Stage.Input input : fragment.inputs()) {
                inputs.add(input.oneToOne() ? Stage.Input.oneToOne(input.stage(), offset + input.offset()) : input);
            }
            if (!fragment.arguments().isEmpty()) {
                padTo(offset, arguments);
                arguments.addAll(fragment.arguments());
            }
            offset += fragment.partitions();
            depth = Math.max(depth, fragment.depth());
            width += fragment.width();
            codeId = 31 * codeId + fragment.codeId();
            needs = CombinedNeeds.of(needs, fragment.needs(), "union");
        }
        if (!arguments.isEmpty()) {
            padTo(offset, arguments);
        }
        Operator<T> operator = new Branches<>(List.copyOf(branches), false);
        Fragment<T> whole = new Fragment<>(
                "union", operator, offset, inputs, arguments, depth + 1, Math.max(1, width), codeId, needs);
        return width <= WIDEST_IN_PAYLOAD
                ? whole
                : new WideUnion<>(branches, members, planner.serializer()).spread(whole);
    }

    /** A gang keeps a stage to itself, since it would otherwise count the other branches among its members. */
    private Fragment<T> branch(Planner planner, Node<T> member) {
        Fragment<T> fragment = planner.fragment(member);
        return planner.isGang(fragment) ? storage.store(planner, fragment) : fragment;
    }

    private static void padTo(int size, List<List<Blob>> arguments) {
        arguments.addAll(Collections.nCopies(size - arguments.size(), List.of()));
    }

    /** Looks through unions of unions, so that one built in a loop stays shallow. */
    private List<Node<T>> members() {
        List<Node<T>> members = new ArrayList<>();
        Deque<Node<T>> rest = new ArrayDeque<>(List.of(first, second));
        while (!rest.isEmpty()) {
            Node<T> node = rest.pop();
            if (node.partitions() == 0) {
                continue;
            }
            if (node.recipe instanceof Union<T> union && node.snapshot == null && !node.hasNeeds()) {
                rest.push(union.second);
                rest.push(union.first);
            } else {
                members.add(node);
            }
        }
        return members;
    }
}
