package io.dispatchery.client.plan;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.client.plan.Branches.Branch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves the branches of a wide union out of the stage's payload, which every task decodes, and into the arguments of
 * their own partitions. Each is encoded alone, unless they share something large, which would then be copied for each.
 */
final class WideUnion<T> {
    /** What it may cost each branch to be encoded apart from the others, for the names of its classes and the like. */
    private static final int BYTES_PER_BRANCH = 4 << 10;

    /** Branches with at least this part of the partitions are cheaper in the payload, which travels only once. */
    private static final int SHARE_THAT_STAYS = 8;

    private static final byte[] NO_BRANCHES = {};

    private final List<Branch<T>> branches;
    private final List<Fragment<T>> members;
    private final Serializer serializer;

    /** The branches from {@code from} to below {@code to}, encoded together. */
    private record Group(int from, int to, Blob encoded) {}

    /** @param members the fragment of each branch */
    WideUnion(List<Branch<T>> branches, List<Fragment<T>> members, Serializer serializer) {
        this.branches = branches;
        this.members = members;
        this.serializer = serializer;
    }

    /** The same records as those of the union that has all its branches in its operator. */
    Fragment<T> spread(Fragment<T> whole) {
        List<Branch<T>> staying = new ArrayList<>();
        List<List<Blob>> arguments = new ArrayList<>(whole.partitions());
        Blob none = new Blob(withLength(NO_BRANCHES));
        int width = 0;
        for (Group group : groups()) {
            List<Fragment<T>> ofGroup = members.subList(group.from, group.to);
            int partitions = ofGroup.stream().mapToInt(Fragment::partitions).sum();
            int widest = ofGroup.stream().mapToInt(Fragment::width).max().orElseThrow();
            boolean stays = (long) partitions * SHARE_THAT_STAYS >= (long) whole.partitions() * widest;
            if (stays) {
                staying.addAll(branches.subList(group.from, group.to));
                width += widest;
            }
            List<Blob> head = List.of(stays ? none : group.encoded);
            for (int i = 0; i < partitions; i++) {
                arguments.add(
                        whole.arguments().isEmpty()
                                ? head
                                : concat(head, whole.arguments().get(arguments.size())));
            }
        }
        Operator<T> operator = new Branches<>(List.copyOf(staying), true);
        return new Fragment<>(
                whole.name(),
                operator,
                whole.partitions(),
                whole.inputs(),
                arguments,
                whole.depth(),
                Math.max(1, width),
                whole.codeId(),
                whole.needs());
    }

    /** The smallest groups that together are not much longer than all branches in one. */
    private List<Group> groups() {
        long budget = 2L * encode(0, branches.size()).length + (long) BYTES_PER_BRANCH * branches.size();
        List<Group> groups = null;
        for (int size = 1; groups == null; size *= 2) {
            groups = groupsOf(size, size >= branches.size() ? Long.MAX_VALUE : budget);
        }
        return groups;
    }

    /** Returns null as soon as the groups pass the budget. */
    private @Nullable List<Group> groupsOf(int size, long budget) {
        List<Group> groups = new ArrayList<>();
        long total = 0;
        for (int from = 0; from < branches.size(); from += size) {
            int to = Math.min(branches.size(), from + size);
            byte[] encoded = encode(from, to);
            total += encoded.length;
            if (total > budget) {
                return null;
            }
            groups.add(new Group(from, to, new Blob(withLength(encoded))));
        }
        return groups;
    }

    private byte[] encode(int from, int to) {
        return serializer.serialize(new Branches<>(List.copyOf(branches.subList(from, to)), false));
    }

    private static byte[] withLength(byte[] bytes) {
        ByteSink sink = new ByteSink();
        sink.writeBytes(bytes);
        return sink.toByteArray();
    }

    private static List<Blob> concat(List<Blob> first, List<Blob> second) {
        List<Blob> both = new ArrayList<>(first);
        both.addAll(second);
        return List.copyOf(both);
    }
}
