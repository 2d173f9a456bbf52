package io.dispatchery.core.serializer.object;

import static java.util.Objects.requireNonNull;

import io.dispatchery.core.serializer.field.FieldCopier;
import io.dispatchery.core.serializer.field.Fields;
import io.dispatchery.core.serializer.graph.GraphCopier;
import io.dispatchery.core.serializer.graph.GraphReader;
import io.dispatchery.core.serializer.graph.GraphWriter;
import io.dispatchery.core.serializer.graph.Shape;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An object that is no more than its fields. Its class's constructors do not run, and transient fields stay behind. */
public final class PlainShape extends Shape {
    private record Member(Fields fields, int index, Fields.Slot slot) {}

    private final Constructor<?> constructor;
    private final List<Fields> levels;
    private final Member[] members;
    private final FieldCopier fieldCopier;
    private final boolean allScalar;
    /** The state of a superclass that is left out may change unseen. */
    private final boolean coversSuperclasses;

    /** The constructor is one that makes an object of the class but initializes only a superclass. */
    public PlainShape(Class<?> type, Constructor<?> constructor, List<Fields> levels) {
        super(type, layout(levels), Identity.BEFORE_CONTENTS);
        this.constructor = constructor;
        this.levels = levels;
        List<Member> leaves = new ArrayList<>();
        List<Member> others = new ArrayList<>();
        boolean scalar = true;
        for (Fields level : levels) {
            for (int i = 0; i < level.slots.size(); i++) {
                Fields.Slot slot = level.slots.get(i);
                (slot.isLeaf() ? leaves : others).add(new Member(level, i, slot));
                scalar &= slot.isScalar();
            }
        }
        leaves.addAll(others);
        members = leaves.toArray(new Member[0]);
        fieldCopier = new FieldCopier(levels);
        allScalar = scalar;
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
        for (Member member : members) {
            member.slot.write(member.fields.get(value, member.index), out);
        }
    }

    @Override
    public Object read(GraphReader in) throws Throwable {
        Object value = constructor.newInstance();
        in.started(value);
        for (Member member : members) {
            member.fields.set(value, member.index, in.read());
        }
        return value;
    }

    @Override
    public Object copy(Object value, GraphCopier copier) throws Throwable {
        @Nullable Object[] parts = frozenParts(value);
        boolean same = parts != null;
        for (int i = 0; same && i < requireNonNull(parts).length; i++) {
            same = copier.copy(parts[i]) == parts[i];
        }
        if (same) {
            return value;
        }
        Object copy = constructor.newInstance();
        fieldCopier.copy(value, copy, copier);
        return copy;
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
        return allScalar ? NO_PARTS : values(value);
    }

    @Nullable
    Object[] values(Object value) throws Throwable {
        @Nullable Object[] values = new Object[members.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = members[i].fields.get(value, members[i].index);
        }
        return values;
    }

    /** Whether the object holds only scalars, and cannot change. */
    boolean isFlatAndFrozen(Object value) throws Throwable {
        return allScalar && frozenParts(value) != null;
    }
}
