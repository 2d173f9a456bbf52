package io.dispatchery.task.shuffle.equality;

import io.dispatchery.task.shuffle.bytecode.ClassFiles;
import io.dispatchery.task.shuffle.bytecode.Code;
import io.dispatchery.task.shuffle.bytecode.Instruction;
import io.dispatchery.task.shuffle.bytecode.Instruction.Op;
import io.dispatchery.task.shuffle.bytecode.Symbol;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Proves that a class's {@code hashCode} is the same in every JVM. It is if its code can come by nothing but constants,
 * and fields that hold primitives or the JDK's values, and does nothing but compute with those.
 */
public final class SteadyHashCode {
    private static final Pattern HASHES = Pattern.compile("java\\.util\\.(Objects|Arrays)\\.hash(Code)?");
    private static final Pattern COMPUTES =
            Pattern.compile("java\\.(math\\.Big(Decimal|Integer)|lang\\.(String(Builder)?"
                    + "|Math|Boolean|Byte|Short|Character|Integer|Long|Float|Double))"
                    + "\\.(?!random|get(Boolean|Integer|Long|Class|Bytes)|chars|codePoints|lines|toCharArray|split).*");

    private final Class<?> type;
    private final ClassFiles files;
    private final Set<Method> seen = new HashSet<>();

    private SteadyHashCode(Class<?> type, ClassFiles files) {
        this.type = type;
        this.files = files;
    }

    public static boolean isProvenFor(Class<?> type, ClassFiles files) {
        return new SteadyHashCode(type, files).isSteady(methodOf(type));
    }

    static @Nullable Method methodOf(Class<?> type) {
        return new Symbol(type, type.getName(), "hashCode", "()I").methodOf(type);
    }

    private boolean isSteady(@Nullable Method method) {
        Code code = files.codeOf(method);
        return code != null
                && !code.catches()
                && (!seen.add(method) || code.instructions().stream().allMatch(step -> isSteady(step, code)));
    }

    private boolean isSteady(Instruction step, Code code) {
        return switch (step.op()) {
            case CLASS_CONSTANT -> false;
            case GET_STATIC ->
                step.named().owner().equals("java.util.Locale")
                        && callsOn("java.lang.String", code.at(step.next().get(0)));
            case NEW -> step.named().owner().equals("java.lang.StringBuilder");
            case GET_FIELD ->
                isSteady(step.named().field(), code, code.at(step.next().get(0)));
            case CALL_DYNAMIC -> step.named().descriptor().matches("\\((\\w|Ljava/lang/String;)*\\)Ljava/lang/String;");
            case CALL_VIRTUAL, CALL_SPECIAL, CALL_STATIC -> isSteadyCall(step);
            default -> true;
        };
    }

    private boolean isSteady(@Nullable Field field, Code reader, Instruction next) {
        if (field == null) {
            return false;
        } else if (field.equals(StoredHash.fieldOf(type, files))) {
            return reader.instructions().stream()
                    .anyMatch(step -> step.op() == Op.PUT_FIELD
                            && field.equals(step.named().field()));
        } else if (Modifier.isTransient(field.getModifiers())) {
            return false;
        } else if (field.getType().isArray()) {
            return JdkValues.contains(field.getType().getComponentType()) && callsOn("java.util.Arrays", next);
        }
        return JdkValues.contains(field.getType());
    }

    private static boolean callsOn(String owner, Instruction step) {
        return step.isCall() && step.named().owner().equals(owner);
    }

    /** The only object of the program's own that the code can have is the key, so a virtual call is a call on that. */
    private boolean isSteadyCall(Instruction call) {
        Symbol method = call.named();
        Class<?> owner = method.type();
        if (owner == null) {
            return false;
        } else if (!Symbol.isOfJdk(owner)) {
            Method named = method.methodOf(owner);
            boolean isBound =
                    call.op() != Op.CALL_VIRTUAL || (named != null && Modifier.isPrivate(named.getModifiers()));
            return isSteady(isBound ? named : method.methodOf(type));
        }
        String name = method.owner() + "." + method.name();
        return (call.op() == Op.CALL_VIRTUAL && method.is("hashCode", "()I") && owner != StringBuilder.class)
                || HASHES.matcher(name).matches()
                || (COMPUTES.matcher(name).matches() && !method.descriptor().contains("Ljava/lang/Object;"));
    }
}
