package io.dispatchery.core.serializer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.serializer.ForeignClassException;
import io.dispatchery.api.serializer.Serializer;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ForeignClassTest {
    private final Serializer jdkOnly = new ValueSerializer(ClassLoader.getPlatformClassLoader(), Map.of(), List.of());

    static Stream<Object> values() {
        ClassLoader loader = ForeignClassTest.class.getClassLoader();
        InvocationHandler handler = (InvocationHandler & Serializable) (self, method, arguments) -> "proxy";
        return Stream.of(
                        new Samples.Point(1, 2),
                        new Samples.Hooked(),
                        new Samples.Proxied(1),
                        (Runnable & Serializable) () -> {},
                        Samples.Operation.PLUS,
                        new Samples.Point[0][0],
                        Samples.Point.class,
                        Proxy.newProxyInstance(loader, new Class<?>[] {Samples.Source.class}, handler))
                .flatMap(value -> Stream.of(List.of(value), new AtomicReference<>(value)));
    }

    @ParameterizedTest
    @MethodSource("values")
    void classThatTheLoaderDoesNotGiveIsReportedWithItsOwnLoader(Object value) {
        assertThatThrownBy(() -> jdkOnly.serialize(value))
                .isInstanceOfSatisfying(
                        ForeignClassException.class,
                        e -> assertThat(e.classLoader()).isSameAs(getClass().getClassLoader()));
        assertThatThrownBy(() -> jdkOnly.codec().copy(value)).isInstanceOf(ForeignClassException.class);
    }

    @Test
    void missingClassIsNamedWithTheRemedy() {
        byte[] bytes = Serializers.create().serialize(new Samples.Point(1, 2));
        assertThatThrownBy(() -> jdkOnly.deserialize(bytes))
                .hasMessageContainingAll(Samples.Point.class.getName(), "JobOptions.classLoader");
    }
}
