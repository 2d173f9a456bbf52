package io.dispatchery.task.shuffle.equality;

import io.dispatchery.task.shuffle.bytecode.ClassFiles;
import io.dispatchery.task.shuffle.bytecode.Code;
import io.dispatchery.task.shuffle.bytecode.Instruction;
import io.dispatchery.task.shuffle.bytecode.Instruction.Op;
import io.dispatchery.task.shuffle.bytecode.Symbol;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whether an object keeps its {@code hashCode} in a field that its copies take to other JVMs.
 *
 * @param isCertain whether the class's code shows that it does
 * @param suspects the fields that could hold the hash, if that code is not available
 * @param usesOnlyFields whether the code that computes the hash takes in no class, static field or random number
 */
public record StoredHash(boolean isCertain, List<Part> suspects, boolean usesOnlyFields) {
    /** For an object that stores no hash, and whose {@code hashCode} may take in anything. */
    public static final StoredHash UNKNOWN = new StoredHash(false, List.of(), false);

    /** For an object that stores no hash, and whose {@code hashCode} follows from what it holds. */
    public static final StoredHash NONE = new StoredHash(false, List.of(), true);

    private static final Set<String> OF_THIS_JVM = Set.of("getClass", "identityHashCode", "random", "nanoTime");

    public static StoredHash of(Class<?> type, ClassFiles files) {
        Code hashCode = files.codeOf(SteadyHashCode.methodOf(type));
        if (hashCode == null) {
            return Symbol.isOfJdk(type) ? UNKNOWN : new StoredHash(false, suspectsOf(type), true);
        }
        Field field = fieldOf(type, files);
        List<Code> sources = field == null ? List.of(hashCode) : writersOf(field, files);
        Set<Method> seen = new HashSet<>();
        return new StoredHash(
                field != null && !Modifier.isTransient(field.getModifiers()) && !isReplacedWhenWritten(type),
                List.of(),
                sources.stream().allMatch(code -> usesOnlyFields(code, files, seen)));
    }

    public boolean travelsWith(Object object) {
        for (int i = 0; i < suspects.size(); i++) {
            int hash = object.hashCode();
            if (Objects.equals(suspects.get(i).of(object), hash)) {
                return true;
            }
        }
        return isCertain;
    }

    private static List<Part> suspectsOf(Class<?> type) {
        List<Part> suspects = new ArrayList<>();
        for (Class<?> level = type; !Symbol.isOfJdk(level); level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                boolean travels = (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0;
                if (travels && isInt(field) && field.trySetAccessible()) {
                    suspects.add(Part.inField(field));
                }
            }
        }
        return suspects;
    }

    /** The field that {@code hashCode} fills in, or else the only one that it reads, if that is given a hash. */
    static @Nullable Field fieldOf(Class<?> type, ClassFiles files) {
        Code hashCode = files.codeOf(SteadyHashCode.methodOf(type));
        if (hashCode == null) {
            return null;
        }
        List<Field> read = fieldsOf(hashCode, Op.GET_FIELD);
        for (Field written : fieldsOf(hashCode, Op.PUT_FIELD)) {
            if (read.contains(written) && isInt(written)) {
                return written;
            }
        }
        if (read.size() != 1 || !isInt(read.get(0))) {
            return null;
        }
        boolean isHash = mentionsHash(read.get(0).getName())
                || writersOf(read.get(0), files).stream().anyMatch(StoredHash::callsHash);
        return isHash ? read.get(0) : null;
    }

    private static boolean isInt(Field field) {
        return field.getType() == int.class || field.getType() == Integer.class;
    }

    private static boolean mentionsHash(String name) {
        return name.toLowerCase(Locale.ROOT).contains("hash");
    }

    private static boolean isReplacedWhenWritten(Class<?> type) {
        return new Symbol(type, type.getName(), "writeReplace", "()Ljava/lang/Object;").methodOf(type) != null;
    }

    private static List<Field> fieldsOf(Code code, Op access) {
        return code.instructions().stream()
                .filter(step -> step.op() == access)
                .map(step -> step.named().field())
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    /** The methods that set the field, and for a final one those that may pass its value to a constructor. */
    private static List<Code> writersOf(Field field, ClassFiles files) {
        return files.codeOf(field.getDeclaringClass()).stream()
                .filter(code -> fieldsOf(code, Op.PUT_FIELD).contains(field)
                        || (Modifier.isFinal(field.getModifiers()) && passesHash(code, field.getDeclaringClass())))
                .toList();
    }

    private static boolean passesHash(Code code, Class<?> type) {
        return callsHash(code)
                && code.instructions().stream()
                        .anyMatch(step -> step.op() == Op.CALL_SPECIAL
                                && step.named().name().equals("<init>")
                                && step.named().owner().equals(type.getName()));
    }

    private static boolean callsHash(Code code) {
        return code.instructions().stream()
                .anyMatch(step -> step.isCall() && mentionsHash(step.named().name()));
    }

    /** A constructor does more than compute the hash, so only the calls that return a whole number are followed. */
    private static boolean usesOnlyFields(Code code, ClassFiles files, Set<Method> seen) {
        for (Instruction step : code.instructions()) {
            if (step.op() == Op.CLASS_CONSTANT
                    || (step.op() == Op.GET_STATIC && !step.named().owner().equals("java.util.Locale"))
                    || (step.isCall() && OF_THIS_JVM.contains(step.named().name()))) {
                return false;
            } else if (step.isCall() && step.named().descriptor().matches(".*\\)[IJ]")) {
                Method called = step.named().methodOf(step.named().type());
                Code body = files.codeOf(called);
                if (body != null && seen.add(called) && !usesOnlyFields(body, files, seen)) {
                    return false;
                }
            }
        }
        return true;
    }
}
