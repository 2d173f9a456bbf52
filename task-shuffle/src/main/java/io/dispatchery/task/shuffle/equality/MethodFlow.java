package io.dispatchery.task.shuffle.equality;

import static io.dispatchery.task.shuffle.equality.Operand.Plain.UNKNOWN;

import io.dispatchery.task.shuffle.bytecode.Code;
import io.dispatchery.task.shuffle.bytecode.Instruction;
import io.dispatchery.task.shuffle.bytecode.Symbol;
import io.dispatchery.task.shuffle.equality.Facts.Identical;
import io.dispatchery.task.shuffle.equality.Operand.Constant;
import io.dispatchery.task.shuffle.equality.Operand.PartOf;
import io.dispatchery.task.shuffle.equality.Operand.Test;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** Follows every path through one call of a method. Where paths meet, it keeps the facts that hold on all of them. */
final class MethodFlow {
    private static final Set<String> ROOT_LOCALES = Set.of("ROOT", "ENGLISH", "US");

    private final EqualsAnalysis analysis;
    private final Code code;
    private final Map<Frame, Facts> reached = new HashMap<>();
    private final Queue<Frame> pending = new PriorityQueue<>(Comparator.comparingInt(Frame::offset));
    private final Map<Operand, Facts> results = new HashMap<>();

    MethodFlow(EqualsAnalysis analysis, Code code) {
        this.analysis = analysis;
        this.code = code;
    }

    /** Each value that the call may return, with what is certain if it does. */
    Map<Operand, Facts> run(List<Operand> arguments) {
        reach(Frame.entering(code.locals(), arguments), Facts.NONE);
        while (!pending.isEmpty() && analysis.takeStep()) {
            Frame frame = pending.remove();
            execute(frame, code.at(frame.offset()), reached.getOrDefault(frame, Facts.NONE));
        }
        return results;
    }

    private void execute(Frame frame, Instruction instruction, Facts facts) {
        List<Operand> taken = frame.top(instruction.pops());
        switch (instruction.op()) {
            case RETURN -> results.merge(taken.isEmpty() ? UNKNOWN : taken.get(0), facts, Facts::or);
            case IF_ZERO -> branch(frame, instruction, facts, taken.get(0));
            case IF_SAME -> branch(frame, instruction, facts, difference(taken));
            case IF_NULL -> branch(frame, instruction, facts, presence(taken.get(0)));
            case STORE -> {
                Frame stored = frame.storing(instruction.number(), taken.isEmpty() ? List.of(UNKNOWN) : taken);
                goOn(stored, instruction, List.of(), facts);
            }
            case LOAD ->
                goOn(frame, instruction, filling(instruction, frame.locals().get(instruction.number())), facts);
            case SWAP -> goOn(frame, instruction, List.of(taken.get(1), taken.get(0)), facts);
            case DUPLICATE -> {
                List<Operand> pushed = new ArrayList<>(frame.top(instruction.pushes() - instruction.pops()));
                pushed.addAll(taken);
                goOn(frame, instruction, pushed, facts);
            }
            case CAST -> goOn(frame, instruction, taken, facts.and(instance(taken.get(0), instruction.named())));
            case CALL_VIRTUAL, CALL_SPECIAL, CALL_STATIC, CALL_DYNAMIC ->
                analysis.call(instruction, taken)
                        .forEach((result, more) ->
                                goOn(frame, instruction, filling(instruction, result), facts.and(more)));
            default -> goOn(frame, instruction, filling(instruction, evaluate(instruction, taken)), facts);
        }
    }

    private Operand evaluate(Instruction instruction, List<Operand> taken) {
        return switch (instruction.op()) {
            case INT_CONSTANT -> new Constant(instruction.number());
            case COMPARE -> difference(taken);
            case INSTANCE_OF -> new Test(Facts.NONE, instance(taken.get(0), instruction.named()));
            case GET_FIELD -> analysis.read(taken.get(0), instruction.named());
            case GET_STATIC -> isRootLocale(instruction.named()) ? Operand.Plain.ROOT_LOCALE : UNKNOWN;
            case PUT_FIELD, PUT_ELSEWHERE -> analysis.escape(taken);
            default -> UNKNOWN;
        };
    }

    /** A value that is zero if the two halves of the slots are the same. */
    private static Operand difference(List<Operand> slots) {
        if (slots.get(0) instanceof Constant first && slots.get(1) instanceof Constant second) {
            return new Constant(Integer.compare(first.value(), second.value()));
        }
        return new Test(Operand.ifMirrored(slots, Identical::new), Facts.NONE);
    }

    /** A value that is zero if the reference is null, which neither of the compared objects is. */
    private static Operand presence(Operand reference) {
        if (reference instanceof PartOf value) {
            return value.isWhole() ? new Constant(1) : new Test(Facts.of(new Facts.IsNull(value)), Facts.NONE);
        }
        return UNKNOWN;
    }

    private static Facts instance(Operand reference, Symbol named) {
        Class<?> type = reference.equals(new PartOf(true, Part.WHOLE)) ? named.type() : null;
        return type == null ? Facts.NONE : Facts.of(new Facts.OtherIs(type));
    }

    private static boolean isRootLocale(Symbol field) {
        return field.owner().equals("java.util.Locale") && ROOT_LOCALES.contains(field.name());
    }

    private static List<Operand> filling(Instruction instruction, Operand value) {
        return Collections.nCopies(instruction.pushes(), value);
    }

    private void branch(Frame frame, Instruction instruction, Facts facts, Operand condition) {
        Frame ifZero = frame.moved(instruction.next().get(0), instruction.pops(), List.of());
        Frame otherwise = frame.moved(instruction.next().get(1), instruction.pops(), List.of());
        if (condition instanceof Constant constant) {
            reach(constant.value() == 0 ? ifZero : otherwise, facts);
        } else {
            reach(ifZero, condition instanceof Test test ? facts.and(test.ifZero()) : facts);
            reach(otherwise, condition instanceof Test test ? facts.and(test.otherwise()) : facts);
        }
    }

    private void goOn(Frame frame, Instruction instruction, List<Operand> pushed, Facts facts) {
        for (int next : instruction.next()) {
            reach(frame.moved(next, instruction.pops(), pushed), facts);
        }
    }

    private void reach(Frame frame, Facts facts) {
        Facts before = reached.get(frame);
        Facts after = before == null ? facts : before.or(facts);
        if (!after.equals(before)) {
            reached.put(frame, after);
            if (!pending.contains(frame)) {
                pending.add(frame);
            }
        }
    }
}
