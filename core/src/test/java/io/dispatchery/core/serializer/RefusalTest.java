package io.dispatchery.core.serializer;

import static io.dispatchery.core.serializer.Serializers.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.core.serializer.Samples.Box;
import io.dispatchery.core.serializer.Samples.Source;
import io.dispatchery.core.serializer.Samples.Two;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class RefusalTest {
    private static void assertRefused(Object value, String... words) {
        assertThatThrownBy(() -> Serializers.create().serialize(value))
                .isInstanceOf(PermanentFailureException.class)
                .hasMessageContainingAll(words);
    }

    @Test
    void capturedSocketIsNamedWithItsLambda() throws IOException {
        try (Socket socket = new Socket()) {
            assertRefused(
                    (Source<Boolean>) () -> socket.isBound(),
                    "java.net.Socket cannot be serialized",
                    "capture 1 of a lambda in " + getClass().getName() + ".capturedSocketIsNamedWithItsLambda",
                    "kryo.serializers");
        }
    }

    @Test
    void fieldsThatLeadToTheObjectAreNamed() {
        assertRefused(
                new Two<>(1, List.of(new Box(Thread.currentThread()))),
                "field content of " + Box.class.getName() + ", in an element of List.of, in field second of");
    }

    @Test
    void fieldIsNamedWithinWhatHooksWrite() {
        Exception failure = new IllegalStateException(new Samples.Rejected("no", new Thread()));
        assertRefused(
                new AtomicReference<>(new TreeMap<>(Map.of("k", failure))),
                "java.lang.Thread",
                "field detail of " + Samples.Rejected.class.getName(),
                "field cause of java.lang.Throwable",
                "java.util.TreeMap");
    }

    @Test
    void lambdaThatIsNotSerializableIsToldHowToBe() {
        Supplier<Integer> plain = () -> 1;
        assertRefused(
                new Box(plain),
                "java.util.function.Supplier lambda in " + getClass().getName(),
                "& Serializable");
        assertRefused(Comparator.comparing(String::length), "java.util.function.Function lambda", "& Serializable");
    }

    @Test
    void jdkClassesWithHiddenStateAreRefused() {
        assertRefused(new Box(new IntSummaryStatistics()), "IntSummaryStatistics", "field content");
        assertRefused(new WeakHashMap<>(), "WeakHashMap");
        assertRefused(new Thread() {}, "RefusalTest$");
        assertRefused(new ClassLoader() {}, "RefusalTest$");
        assertRefused(Path.of(URI.create("jrt:/java.base")), "default file system");
    }

    @Test
    void viewThatACopyWouldShrinkIsRefused() {
        IdentityHashMap<Object, Integer> map = new IdentityHashMap<>();
        map.put(new Samples.Point(1, 1), 1);
        map.put(new Samples.Point(1, 1), 2);
        assertRefused(map.keySet(), "equal elements");
    }

    @Test
    void recordThatHoldsItselfIsRefusedWhereJavaWouldDeliverNull() {
        Samples.Parent parent = new Samples.Parent(new ArrayList<>());
        parent.children().add(parent);
        assertRefused(parent, Samples.Parent.class.getName(), "holds itself");
    }

    @Test
    void chainAtTheLimitTravels() {
        assertThat(UserValues.length(send(UserValues.chain(100_000)))).isEqualTo(100_000);
    }

    @Test
    @org.junit.jupiter.api.Tag("large")
    void chainFarPastTheLimitIsRefused() {
        assertRefused(UserValues.chain(5_000_000), "100,000 levels");
    }

    @Test
    void longChainOfLambdasTravels() {
        Samples.Fn<Integer, Integer> chain = x -> x;
        for (int i = 0; i < 1_000; i++) {
            Samples.Fn<Integer, Integer> inner = chain;
            chain = x -> inner.apply(x) + 1;
        }
        assertThat(send(chain).apply(0)).isEqualTo(1_000);
    }
}
