package io.dispatchery.core.serializer.field;

import static java.lang.invoke.MethodType.methodType;

import io.dispatchery.core.serializer.graph.GraphCopier;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Copies the fields of one object to another. The scalar ones of a class that is copied often go through one method handle, which
 * the JIT compiler turns into plain loads and stores; making that takes milliseconds. Races on its own fields are harmless.
 */
public final class FieldCopier {
    private static final int OFTEN = 10_000;
    private static final MethodType FROM_TO = methodType(void.class, Object.class, Object.class);

    private record Member(Fields fields, int index) {}

    /** The handle copies some fields, and the members are the others. */
    @SuppressWarnings("ArrayRecordComponent") // Plans are never compared.
    private record Plan(@Nullable MethodHandle handle, Member[] members) {}

    private Plan plan;
    private int uses;

    public FieldCopier(List<Fields> levels) {
        List<Member> members = new ArrayList<>();
        for (Fields level : levels) {
            for (int i = 0; i < level.slots.size(); i++) {
                members.add(new Member(level, i));
            }
        }
        plan = new Plan(null, members.toArray(new Member[0]));
    }

    public void copy(Object from, Object to, GraphCopier copier) throws Throwable {
        if (uses < OFTEN && ++uses == OFTEN) {
            plan = compile(plan);
        }
        Plan current = plan;
        if (current.handle != null) {
            current.handle.invokeExact(from, to);
        }
        for (Member member : current.members) {
            member.fields.set(to, member.index, copier.copy(member.fields.get(from, member.index)));
        }
    }

    private static Plan compile(Plan before) throws IllegalAccessException {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle all = before.handle;
        List<Member> rest = new ArrayList<>();
        for (Member member : before.members) {
            Fields.Slot slot = member.fields.slots.get(member.index);
            Field field = slot.isScalar() ? slot.field() : null;
            if (field == null || !field.trySetAccessible()) {
                rest.add(member);
                continue;
            }
            MethodHandle toFrom =
                    MethodHandles.filterArguments(lookup.unreflectSetter(field), 1, lookup.unreflectGetter(field));
            MethodHandle one = MethodHandles.permuteArguments(toFrom.asType(FROM_TO), FROM_TO, 1, 0);
            all = all == null ? one : MethodHandles.foldArguments(one, all);
        }
        return new Plan(all, rest.toArray(new Member[0]));
    }
}
