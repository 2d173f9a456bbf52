package io.dispatchery.task.shuffle.equality;

import static io.dispatchery.task.shuffle.equality.Operand.Plain.UNKNOWN;

import io.dispatchery.task.shuffle.bytecode.ClassFiles;
import io.dispatchery.task.shuffle.bytecode.Code;
import io.dispatchery.task.shuffle.bytecode.Instruction;
import io.dispatchery.task.shuffle.bytecode.Symbol;
import io.dispatchery.task.shuffle.equality.Operand.PartOf;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Proves which parts of two objects are equal on every path on which a class's {@code equals} returns true. Code that
 * it cannot follow proves nothing, so it may find too few parts, but never one too many.
 */
public final class EqualsAnalysis {
    private static final int MAX_STEPS = 200_000;
    private static final int MAX_CALL_DEPTH = 16;
    private static final int MAX_PART_DEPTH = 6;
    private static final Part CLASS = Part.WHOLE.then(Step.Derive.CLASS);

    private final Class<?> type;
    private final ClassFiles files;
    private final Set<Method> running = new HashSet<>();
    private final Set<Part> read = new HashSet<>();

    /** The parts that were given to code which was not followed, and which may compare or change them. */
    private final Set<Part> escaped = new HashSet<>();

    private int steps;

    private EqualsAnalysis(Class<?> type, ClassFiles files) {
        this.type = type;
        this.files = files;
    }

    /** Analyses the {@code equals} that the class declares or inherits, with calls resolved as for its instances. */
    public static Comparison of(Class<?> type, ClassFiles files) {
        EqualsAnalysis analysis = new EqualsAnalysis(type, files);
        Method equals = new Symbol(type, type.getName(), "equals", "(Ljava/lang/Object;)Z").methodOf(type);
        Facts certain = Facts.of(new Facts.Identical(Part.WHOLE));
        List<Operand> objects = List.of(new PartOf(false, Part.WHOLE), new PartOf(true, Part.WHOLE));
        for (Map.Entry<Operand, Facts> result : analysis.follow(equals, objects).entrySet()) {
            if (result.getKey() instanceof Operand.Test test) {
                certain = certain.or(result.getValue().and(test.otherwise()));
            } else if (!result.getKey().equals(new Operand.Constant(0))) {
                certain = certain.or(result.getValue());
            }
        }
        return analysis.steps > MAX_STEPS ? Comparison.UNKNOWN : analysis.conclude(certain);
    }

    /** Counts an instruction, and says whether the analysis may go on. */
    boolean takeStep() {
        return ++steps <= MAX_STEPS;
    }

    Operand read(Operand object, Symbol named) {
        if (object instanceof PartOf owner) {
            Field field = named.field();
            if (field != null && owner.part().depth() < MAX_PART_DEPTH && field.trySetAccessible()) {
                PartOf value = owner.then(new Step.Read(field));
                read.add(value.part());
                return value;
            }
        }
        return escape(List.of(object));
    }

    Operand escape(List<Operand> operands) {
        for (Operand operand : operands) {
            if (operand instanceof PartOf value) {
                escaped.add(value.part());
            }
        }
        return UNKNOWN;
    }

    /** Each value that the call may return, with what is certain if it does. */
    Map<Operand, Facts> call(Instruction call, List<Operand> arguments) {
        Operand known = KnownCalls.resultOf(call, arguments);
        if (known != null) {
            return Map.of(known, Facts.NONE);
        }
        boolean matters = arguments.stream().anyMatch(PartOf.class::isInstance);
        return follow(matters ? targetOf(call, arguments) : null, arguments);
    }

    private Map<Operand, Facts> follow(@Nullable Method method, List<Operand> arguments) {
        Code code = files.codeOf(method);
        if (code == null || code.catches() || running.size() == MAX_CALL_DEPTH || !running.add(method)) {
            return Map.of(escape(arguments), Facts.NONE);
        }
        Map<Operand, Facts> results = new MethodFlow(this, code).run(arguments);
        running.remove(method);
        return results;
    }

    /** The method that the call runs, or null if that depends on more than the analysed class. */
    private @Nullable Method targetOf(Instruction call, List<Operand> arguments) {
        Class<?> owner = call.named().type();
        Method named = call.named().methodOf(owner);
        if (owner == null || call.op() != Instruction.Op.CALL_VIRTUAL) {
            return named;
        } else if (Modifier.isFinal(owner.getModifiers())
                || (named != null && (named.getModifiers() & (Modifier.FINAL | Modifier.PRIVATE)) != 0)) {
            return named;
        }
        boolean onWhole = arguments.get(0) instanceof PartOf receiver && receiver.isWhole();
        return onWhole && owner.isAssignableFrom(type) ? call.named().methodOf(type) : null;
    }

    private Comparison conclude(Facts certain) {
        Set<Part> equal = new HashSet<>();
        for (Facts.Fact fact : certain.all()) {
            if (fact instanceof Facts.Equal same) {
                equal.add(same.part());
            } else if (fact instanceof Facts.Identical same) {
                equal.add(same.part());
            }
        }
        Class<?> family = equal.contains(CLASS) ? type : familyOf(certain);
        if (family == null) {
            return Comparison.UNKNOWN;
        }
        List<Part> parts = equal.stream()
                .filter(this::canBeHashed)
                .sorted(Comparator.comparing(Part::toString).thenComparing(part -> String.valueOf(part.field())))
                .toList();
        boolean usesStoredHash = read.removeIf(this::isStoredHash);
        escaped.remove(CLASS);
        boolean isComplete = parts.containsAll(escaped)
                && read.stream().allMatch(field -> parts.stream().anyMatch(part -> part.isWithin(field)));
        return new Comparison(family, parts, isComplete, usesStoredHash);
    }

    private @Nullable Class<?> familyOf(Facts certain) {
        for (Class<?> level = type; level != null && level != Object.class; level = level.getSuperclass()) {
            if (certain.all().contains(new Facts.OtherIs(level))) {
                return level;
            }
        }
        return null;
    }

    /** A part is hashed before {@code equals} runs, so one that it may fill in lazily is left out. */
    private boolean canBeHashed(Part part) {
        return part.field() != null
                && !isStoredHash(part)
                && (part.isConstant() || escaped.stream().noneMatch(part::isWithin));
    }

    private boolean isStoredHash(Part part) {
        Field field = part.field();
        return field != null && field.equals(StoredHash.fieldOf(field.getDeclaringClass(), files));
    }
}
