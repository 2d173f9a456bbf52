package io.dispatchery.core.serializer;

import static io.dispatchery.core.serializer.Row.check;
import static io.dispatchery.core.serializer.Row.function;
import static io.dispatchery.core.serializer.Row.same;

import io.dispatchery.core.serializer.Samples.Box;
import io.dispatchery.core.serializer.Samples.Fn;
import io.dispatchery.core.serializer.Samples.Friend;
import io.dispatchery.core.serializer.Samples.Link;
import io.dispatchery.core.serializer.Samples.Plain;
import io.dispatchery.core.serializer.Samples.Point;
import io.dispatchery.core.serializer.Samples.Source;
import io.dispatchery.core.serializer.Samples.Two;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Values made of the user's own classes. */
final class UserValues {
    private UserValues() {}

    private record Secret(String text) implements Serializable {}

    static Stream<Row> all() {
        return Stream.of(lambdas(), records(), classes(), hooks(), graphs(), exceptions())
                .flatMap(rows -> rows);
    }

    private static Stream<Row> lambdas() {
        int offset = "abc".length();
        Plain plain = new Plain("p", 4);
        Fn<Integer, Integer> inner = x -> x + offset;
        Link holder = new Link();
        Source<Object> cyclic = () -> holder.next;
        holder.next = cyclic;
        return Stream.of(
                function("lambda plain", x -> x + 1, 1, 2),
                function("lambda capturing", x -> x + offset, 1, 4),
                function("static method ref", Samples::twice, 4, 8),
                function("JDK method ref", String::length, "four", 4),
                function("bound method ref", "ab"::concat, "c", "abc"),
                function("constructor ref", Secret::new, "s", new Secret("s")),
                function("lambda capturing this", new Samples.Outer(5).adder(), 1, 6),
                function("nested lambda", x -> inner.apply(inner.apply(x)), 1, 7),
                function("lambda capturing non-Serializable record", x -> x + plain.count(), 1L, 5L),
                check("same lambda twice", List.of(inner, inner), it -> it.get(0) == it.get(1)),
                check("lambda in cycle", cyclic, it -> it.get() instanceof Source<?> next && next.get() == next));
    }

    @SuppressWarnings("ReferenceEquality") // Identity is what is checked.
    private static Stream<Row> records() {
        record Local(char letter, float weight) implements Serializable {}
        Point point = new Point(1, 2);
        Link link = new Link();
        link.next = new Two<>("record", link);
        return Stream.of(
                same("public record", point),
                same("private nested record", new Secret("s")),
                same("generic record", new Two<>("k", 1L)),
                same("local record", new Local('x', 1.5f)),
                same("non-Serializable record", new Plain(null, -1)),
                same("record with generic components", new Samples.Table(List.of("a"), Map.of("a", List.of(1)))),
                check("same record twice", new Two<>(point, point), it -> it.first() == it.second()),
                check("record with overridden accessor", new Samples.Doubling(2), it -> it.value() == 4),
                check("record in cycle", link, it -> ((Two<?, ?>) it.next).second() == it),
                same("List.of(non-Serializable record)", List.of(new Plain("a", 1))),
                check("array of records", new Plain[] {new Plain("a", 1), null}, it -> it[0].count() == 1),
                check("enum with body", Samples.Operation.TIMES, it -> it == Samples.Operation.TIMES));
    }

    @SuppressWarnings({"DoubleBraceInitialization", "Convert2Lambda"}) // These forms are what is checked.
    private static Stream<Row> classes() {
        String text = String.valueOf(12);
        int number = text.length();
        Samples.LabelledList list = new Samples.LabelledList();
        list.add("a");
        list.label = "list";
        Samples.LabelledMap map = new Samples.LabelledMap();
        map.put("a", 1);
        map.label = "map";
        Supplier<String> capturesText = new Supplier<>() {
            @Override
            public String get() {
                return text;
            }
        };
        IntSupplier capturesNumber = new IntSupplier() {
            @Override
            public int getAsInt() {
                return number;
            }
        };
        Map<String, Integer> doubleBrace = new HashMap<>() {
            {
                put("a", 1);
            }
        };
        InvocationHandler handler = (InvocationHandler & Serializable) (self, method, arguments) -> 7;
        Object proxy = Proxy.newProxyInstance(Fn.class.getClassLoader(), new Class<?>[] {Source.class}, handler);
        return Stream.of(
                check(
                        "anonymous class capturing String",
                        capturesText,
                        it -> it.get().equals("12")),
                check("anonymous class capturing int", capturesNumber, it -> it.getAsInt() == 2),
                check("inner class", new Samples.Outer(3).new Inner(), it -> it.base() == 3),
                check("no no-arg ctor", new Box("x"), it -> it.content.equals("x")),
                check("lock object", new Box(new Object()), it -> it.content.getClass() == Object.class),
                check("ArrayList subclass field", list, it -> it.equals(List.of("a")) && it.label.equals("list")),
                check("HashMap subclass field", map, it -> it.equals(Map.of("a", 1)) && it.label.equals("map")),
                same("list subclass whose ctor adds", new Samples.SeededList()),
                same("double-brace HashMap", doubleBrace),
                check("dynamic proxy", proxy, it -> ((Source<?>) it).get().equals(7)));
    }

    private static Stream<Row> hooks() {
        Samples.Hooked hooked = new Samples.Hooked();
        hooked.value = 3;
        Samples.External external = new Samples.External();
        external.value = 4;
        Samples.Derived derived = new Samples.Derived();
        derived.inherited = "changed";
        Samples.Unshared unshared = new Samples.Unshared();
        unshared.first = new Point(1, 2);
        unshared.second = unshared.first;
        return Stream.of(
                check("writeObject/readObject", hooked, it -> it.value == 3),
                check("readObject rebuilds transient", new Samples.Rebuilt(), it -> it.length == 3),
                check("readResolve singleton", Samples.Singleton.INSTANCE, it -> it == Samples.Singleton.INSTANCE),
                check("writeReplace proxy", new Samples.Proxied(5), it -> it.value == 5),
                check("Externalizable", external, it -> it.value == 4),
                check("transient with initializer", new Samples.Initialized(), it -> it.cache == null),
                check("non-Serializable superclass", derived, it -> it.inherited.equals("from the constructor")),
                check("writeUnshared", unshared, it -> it.first != it.second && it.first.equals(it.second)));
    }

    @SuppressWarnings("JdkObsolete") // LinkedList is a JDK class that goes through its hooks.
    private static Stream<Row> graphs() {
        Link cycle = new Link();
        cycle.next = cycle;
        Box plainCycle = new Box(null);
        plainCycle.content = new LinkedList<>(List.of(plainCycle));
        Friend ann = new Friend("a");
        Friend bob = new Friend("b");
        ann.friends.add(bob);
        bob.friends.add(ann);
        Box shared = new Box(1);
        int[] numbers = {1};
        return Stream.of(
                check("cycle", cycle, it -> it.next == it),
                check(
                        "cycle of a plain class through a JDK class",
                        plainCycle,
                        it -> ((List<?>) it.content).get(0) == it),
                check(
                        "cycle through HashSet",
                        ann,
                        it -> it.friends.iterator().next().friends.contains(it)),
                check("shared reference", new Two<>(shared, shared), it -> it.first() == it.second()),
                check("shared array", new Two<>(numbers, numbers), it -> it.first() == it.second()),
                check(
                        "object shared inside and outside unmodifiableList",
                        new Two<>(Collections.unmodifiableList(new ArrayList<>(List.of(shared))), shared),
                        it -> it.first().get(0) == it.second()),
                check(
                        "object shared inside and outside Optional",
                        new Two<>(shared, Optional.of(shared)),
                        it -> it.first() == it.second().orElseThrow()),
                check("10000-deep chain", chain(10_000), it -> length(it) == 10_000));
    }

    static Box chain(int length) {
        Box head = null;
        for (int i = 0; i < length; i++) {
            head = new Box(head);
        }
        return head;
    }

    static int length(Box chain) {
        int length = 0;
        for (Box at = chain; at != null; at = (Box) at.content) {
            length++;
        }
        return length;
    }

    private static Stream<Row> exceptions() {
        Exception full = new IllegalStateException("outer", new IOException("cause"));
        full.addSuppressed(new ArithmeticException("suppressed"));
        Exception first = new Exception("first");
        first.initCause(new Exception("second", first));
        return Stream.of(
                check(
                        "exception with cause+suppressed",
                        full,
                        it -> it.toString().equals(full.toString())
                                && it.getCause() instanceof IOException
                                && it.getSuppressed()[0].getMessage().equals("suppressed")
                                && Arrays.equals(it.getStackTrace(), full.getStackTrace())),
                check(
                        "exception with a cycle of causes",
                        first,
                        it -> it.getCause().getCause() == it),
                check(
                        "user exception",
                        new Samples.Rejected("no", 7),
                        it -> it.getMessage().equals("no") && it.detail.equals(7)),
                check(
                        "exception with non-Serializable field",
                        new Samples.Rejected("no", new Box("why")),
                        it -> ((Box) it.detail).content.equals("why")));
    }
}
