package io.dispatchery.core.serializer.object;

import io.dispatchery.core.serializer.field.Fields;
import io.dispatchery.core.serializer.field.HotFields;
import io.dispatchery.core.serializer.graph.GraphCopier;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An object that is no more than its fields. Its class's constructors do not run, and transient fields stay behind. */
public final class PlainShape extends Shape {
    private record Member(Fields fields, int index, Fields.Slot slot) {
        @Nullable
        Object get(Object owner) throws Throwable {
            return fields.get(owner, index);
        }

        void set(Object owner, @Nullable Object value) throws Throwable {
            fields.set(owner, index, value);
        }
    }

    private final Constructor<?> constructor;
    private final List<Fields> levels;
    private final Member[] members;

    /** The first members are the scalars. Once the class is used often, one handle deals with them all. */
    private final int scalarCount;

    private final HotFields scalars;
    /** The state of a superclass that is left out may change unseen. */
    private final boolean coversSuperclasses;

    /** The constructor is one that makes an object of the class but initializes only a superclass. */
    public PlainShape(Class<?> type, Constructor<?> constructor, List<Fields> levels) {
        super(type, layout(levels), Identity.BEFORE_CONTENTS);
        this.constructor = constructor;
        this.levels = levels;
        List<Member> ordered = new ArrayList<>();
        List<Member> others = new ArrayList<>();
        List<Fields.Slot> scalarSlots = new ArrayList<>();
        for (Fields level : levels) {
            for (int i = 0; i < level.slots.size(); i++) {
                Member member = new Member(level, i, level.slots.get(i));
                if (member.slot.isScalar()) {
                    ordered.add(scalarSlots.size(), member);
                    scalarSlots.add(member.slot);
                } else {
                    (member.slot.isLeaf() ? ordered : others).add(member);
                }
            }
        }
        ordered.addAll(others);
        members = ordered.toArray(new Member[0]);
        scalarCount = scalarSlots.size();
        scalars = new HotFields(scalarSlots);
        coversSuperclasses = levels.isEmpty() || levels.get(0).owner.getSuperclass() == Object.class;
    }

    static String layout(List<Fields> levels) {
        StringBuilder layout = new StringBuilder();
        for (Fields level : levels) {
            layout.append(level.layout());
        }
        return layout.toString();
    }

    @Override
    public void write(Object value, GraphWriter out) throws Throwable {
        MethodHandle handle = scalars.writer();
        if (handle != null) {
            handle.invokeExact(value, out);
        }
        for (int i = firstLeftBy(handle); i < members.length; i++) {
            members[i].slot.write(members[i].get(value), out);
        }
    }

    @Override
    public Object read(GraphReader in) throws Throwable {
        Object value = constructor.newInstance(NO_PARTS);
        in.started(value);
        MethodHandle handle = scalars.reader();
        if (handle != null) {
            handle.invokeExact(value, in);
        }
        for (int i = firstLeftBy(handle); i < members.length; i++) {
            members[i].set(value, in.read());
        }
        return value;
    }

    @Override
    public Object copy(Object value, GraphCopier copier) throws Throwable {
        if (copier.sharesAll(frozenParts(value))) {
            return value;
        }
        Object copy = constructor.newInstance(NO_PARTS);
        MethodHandle handle = scalars.copier();
        if (handle != null) {
            handle.invokeExact(copy, value);
        }
        for (int i = firstLeftBy(handle); i < members.length; i++) {
            members[i].set(copy, copier.copy(members[i].get(value)));
        }
        return copy;
    }

    private int firstLeftBy(@Nullable MethodHandle handle) {
        return handle == null ? 0 : scalarCount;
    }

    @Override
    public @Nullable Object @Nullable [] frozenParts(Object value) throws Throwable {
        if (!coversSuperclasses) {
            return null;
        }
        for (Fields level : levels) {
            if (!level.isFrozen(value)) {
                return null;
            }
        }
        return scalarCount == members.length ? NO_PARTS : values(value);
    }

    @Nullable
    Object[] values(Object value) throws Throwable {
        @Nullable Object[] values = new Object[members.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = members[i].get(value);
        }
        return values;
    }

    /** Whether the object holds only scalars, and cannot change. */
    boolean isFlatAndFrozen(Object value) throws Throwable {
        return scalarCount == members.length && frozenParts(value) != null;
    }
}
