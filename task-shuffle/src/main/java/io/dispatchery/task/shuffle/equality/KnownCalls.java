package io.dispatchery.task.shuffle.equality;

import io.dispatchery.task.shuffle.bytecode.Instruction;
import io.dispatchery.task.shuffle.bytecode.Symbol;
import io.dispatchery.task.shuffle.equality.Facts.Equal;
import io.dispatchery.task.shuffle.equality.Operand.PartOf;
import io.dispatchery.task.shuffle.equality.Operand.Test;
import io.dispatchery.task.shuffle.equality.Step.Derive;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The results of the methods whose specification says enough, so that their code need not be followed. */
final class KnownCalls {
    private static final String BOX = "java\\.lang\\.(Boolean|Byte|Short|Character|Integer|Long|Float|Double)";
    private static final Pattern TRUE_IF_EQUAL =
            Pattern.compile("java\\.util\\.(Objects|Arrays)\\.(equals|deepEquals)");
    private static final Pattern ZERO_IF_EQUAL = Pattern.compile("(" + BOX + "|java\\.lang\\.String)\\.compare(To)?");

    /** These give equal results only for equal arguments, if they keep the argument's type. */
    private static final Pattern SAME_VALUE = Pattern.compile(BOX + "\\.(doubleToLongBits|floatToIntBits)"
            + "|java\\.lang\\.(Long\\.long|Integer\\.int|Double\\.double|Boolean\\.boolean)Value");

    private KnownCalls() {}

    /** What the call returns, or null if the method is not one of those that are known. */
    static @Nullable Operand resultOf(Instruction call, List<Operand> arguments) {
        Symbol method = call.named();
        String name = method.owner() + "." + method.name();
        boolean onWhole = !arguments.isEmpty() && arguments.get(0) instanceof PartOf value && value.isWhole();
        boolean isEquals = call.op() == Instruction.Op.CALL_VIRTUAL && method.is("equals", "(Ljava/lang/Object;)Z");
        if (method.is("getClass", "()Ljava/lang/Class;")) {
            return derived(arguments, Derive.CLASS);
        } else if (onWhole) {
            return null;
        } else if (isEquals || (TRUE_IF_EQUAL.matcher(name).matches() && arguments.size() == 2)) {
            return new Test(Facts.NONE, Operand.ifMirrored(arguments, Equal::new));
        } else if (ZERO_IF_EQUAL.matcher(name).matches()) {
            return new Test(Operand.ifMirrored(arguments, Equal::new), Facts.NONE);
        } else if (SAME_VALUE.matcher(name).matches() || isBoxing(method, name)) {
            return arguments.get(0);
        }
        boolean inRootLocale = arguments.contains(Operand.Plain.ROOT_LOCALE);
        return switch (name) {
            case "java.lang.String.equalsIgnoreCase" -> new Test(Facts.NONE, equalAfter(Derive.FOLDED_CASE, arguments));
            case "java.math.BigDecimal.compareTo" -> new Test(equalAfter(Derive.WITHOUT_SCALE, arguments), Facts.NONE);
            case "java.lang.String.toLowerCase" -> inRootLocale ? derived(arguments, Derive.LOWER_CASE) : null;
            case "java.lang.String.toUpperCase" -> inRootLocale ? derived(arguments, Derive.UPPER_CASE) : null;
            case "java.lang.String.trim" -> derived(arguments, Derive.TRIMMED);
            case "org.apache.commons.lang3.builder.EqualsBuilder.append" -> appended(arguments);
            case "org.apache.commons.lang3.builder.EqualsBuilder.isEquals" -> arguments.get(0);
            default -> null;
        };
    }

    private static boolean isBoxing(Symbol method, String name) {
        return name.matches(BOX + "\\.valueOf") && !method.descriptor().contains("String");
    }

    private static Facts equalAfter(Step step, List<Operand> arguments) {
        return Operand.ifMirrored(arguments, part -> new Equal(part.then(step)));
    }

    private static Operand derived(List<Operand> arguments, Step step) {
        return arguments.get(0) instanceof PartOf value ? value.then(step) : Operand.Plain.UNKNOWN;
    }

    /** A builder stands for the result that it would give. */
    private static Operand appended(List<Operand> arguments) {
        Facts earlier = arguments.get(0) instanceof Test builder ? builder.otherwise() : Facts.NONE;
        return new Test(
                Facts.NONE, earlier.and(Operand.ifMirrored(arguments.subList(1, arguments.size()), Equal::new)));
    }
}
