package io.dispatchery.task.shuffle.equality;

import java.util.HashSet;
import java.util.Set;

/** What is certain, at one point of an {@code equals} method, about the two objects that it compares. */
record Facts(Set<Fact> all) {
    static final Facts NONE = new Facts(Set.of());

    sealed interface Fact {}

    /** Both objects have the same object or number in this part, or both have null. */
    record Identical(Part part) implements Fact {}

    /** Both objects have equal values in this part. */
    record Equal(Part part) implements Fact {}

    record IsNull(Operand.PartOf value) implements Fact {}

    /** The other object is an instance of this class. */
    record OtherIs(Class<?> type) implements Fact {}

    static Facts of(Fact fact) {
        return new Facts(Set.of(fact));
    }

    /** What is certain if both these facts and the others hold. */
    Facts and(Facts others) {
        Set<Fact> both = new HashSet<>(all);
        both.addAll(others.all);
        for (Fact fact : others.all) {
            if (fact instanceof IsNull isNull
                    && both.contains(new IsNull(isNull.value().mirror()))) {
                both.add(new Identical(isNull.value().part()));
            }
        }
        return new Facts(both);
    }

    /** What is certain if either these facts or the others hold. */
    Facts or(Facts others) {
        Set<Fact> common = new HashSet<>(all);
        common.addAll(others.all);
        common.removeIf(fact -> !imply(fact) || !others.imply(fact));
        return new Facts(common);
    }

    private boolean imply(Fact fact) {
        return all.contains(fact)
                || (fact instanceof Identical identical && haveIdentical(identical.part()))
                || (fact instanceof Equal equal && haveIdentical(equal.part()))
                || (fact instanceof OtherIs && haveIdentical(Part.WHOLE));
    }

    private boolean haveIdentical(Part part) {
        return all.stream().anyMatch(fact -> fact instanceof Identical outer && part.isWithin(outer.part()));
    }
}
