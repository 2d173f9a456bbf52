package io.dispatchery.task.shuffle.equality;

import java.util.List;
import java.util.function.Function;

/** What is known of a value on the stack or in a local variable, while an {@code equals} method is followed. */
sealed interface Operand {
    enum Plain implements Operand {
        UNKNOWN,
        /** A locale whose rules for upper and lower case are those of {@code Locale.ROOT}. */
        ROOT_LOCALE
    }

    record Constant(int value) implements Operand {}

    /** A part of the method's receiver, or of the other object. */
    record PartOf(boolean other, Part part) implements Operand {
        /** The same part of the opposite object. */
        PartOf mirror() {
            return new PartOf(!other, part);
        }

        PartOf then(Step step) {
            return new PartOf(other, part.then(step));
        }

        boolean isWhole() {
            return part.equals(Part.WHOLE);
        }
    }

    /** The result of a comparison, with what follows from each outcome. False is zero. */
    record Test(Facts ifZero, Facts otherwise) implements Operand {}

    /** The given fact if the two halves of the slots hold the same part of the two objects, and else none. */
    static Facts ifMirrored(List<Operand> slots, Function<Part, Facts.Fact> fact) {
        return slots.get(0) instanceof PartOf first && first.mirror().equals(slots.get(slots.size() / 2))
                ? Facts.of(fact.apply(first.part()))
                : Facts.NONE;
    }
}
