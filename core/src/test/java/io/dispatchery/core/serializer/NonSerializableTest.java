package io.dispatchery.core.serializer;

import static io.dispatchery.core.serializer.Serializers.naming;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.serializer.NotSerializable;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.core.serializer.Samples.Two;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** The rule for classes that are not serializable. */
class NonSerializableTest {
    private final Serializer serializer = naming();

    static final class Connection {
        final List<Long> batch = new ArrayList<>();
    }

    /** This is what Kotlin makes of an {@code object}. */
    static final class Missing {
        static final Missing INSTANCE = new Missing();
    }

    /** This is what Kotlin makes of a {@code data object}. */
    static final class Absent {
        static final Absent INSTANCE = new Absent();

        @Override
        public boolean equals(Object other) {
            return other instanceof Absent;
        }

        @Override
        public int hashCode() {
            return 1;
        }
    }

    /** It compares its content by that content's own equals, as Lombok's classes and Kotlin's data classes do. */
    static final class Bean {
        static final Bean DEFAULT = new Bean("default");

        Object content;

        Bean(Object content) {
            this.content = content;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Bean bean && Objects.equals(content, bean.content);
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(content);
        }
    }

    @NotSerializable("Open it in the task")
    interface Handle {}

    record Marked(int id) implements Handle {}

    private static Object send(Serializer serializer, Object value) {
        return serializer.deserialize(serializer.serialize(value));
    }

    private void assertRefused(Object value, String... words) {
        assertThatThrownBy(() -> serializer.serialize(value))
                .isInstanceOf(PermanentFailureException.class)
                .hasMessageContainingAll(words);
    }

    @Test
    void classWithNoEqualsIsRefusedWithEveryRemedy() {
        assertRefused(
                new Two<>(1, new Connection()),
                Connection.class.getName() + " cannot be serialized: it is in field second of",
                "inside the task",
                "Serializable or a record",
                "kryo.classes",
                "kryo.serializers");
        assertRefused(Missing.INSTANCE, Missing.class.getName());
        assertRefused(List.of(new Object()), "java.lang.Object cannot");
        assertRefused(
                new Comparator<String>() {
                    @Override
                    public int compare(String one, String other) {
                        return other.compareTo(one);
                    }
                },
                "write it as a lambda");
        assertThatThrownBy(() -> serializer.codec().copy(new Connection())).hasMessageContaining("Connection");
    }

    @Test
    void everyObjectMustEqualItsCopyAndNotOnlyTheFirst() {
        assertThat(send(serializer, new Bean(List.of(new Bean(1))))).isEqualTo(new Bean(List.of(new Bean(1))));
        assertRefused(
                List.of(new Bean("fine"), new Two<>(new Bean(new int[] {1}), 2)),
                Bean.class.getName() + " cannot be serialized: it is in field first of",
                "a copy of it does not equal it",
                "kryo.classes");
        assertThat(send(serializer, new Bean("again"))).isEqualTo(new Bean("again"));
    }

    @Test
    void copyIsComparedInABatchToo() {
        Serializer.Batch batch = serializer.codec().batch();
        ByteSink sink = new ByteSink();
        batch.write(new Bean("fine"), sink);
        assertThatThrownBy(() -> batch.write(new Bean(new int[0]), sink)).hasMessageContaining("does not equal");
        assertThat(serializer.deserialize(sink.toByteArray())).isEqualTo(new Bean("fine"));
    }

    @Test
    void equalsThatNeverEndsIsRefused() {
        Bean bean = new Bean(null);
        bean.content = bean;
        assertRefused(bean, Bean.class.getName(), "never ends");
    }

    @Test
    void namedClassTravelsWithoutEquals() {
        Connection connection = new Connection();
        connection.batch.add(7L);
        for (String name : List.of(Connection.class.getName(), getClass().getPackageName() + ".*", "*")) {
            assertThat(((Connection) send(naming(name), connection)).batch).containsExactly(7L);
        }
        assertThat(((Bean) send(naming(Bean.class.getName()), new Bean(new int[] {3}))).content)
                .isEqualTo(new int[] {3});
    }

    @Test
    void readerMakesOnlyWhatItsOwnSettingsAllow() {
        byte[] bytes = naming("*").serialize(new Connection());
        assertThatThrownBy(() -> serializer.deserialize(bytes))
                .hasMessageContainingAll("cannot read " + Connection.class.getName(), "kryo.classes");
    }

    @Test
    void singletonThatMayTravelStaysItself() {
        assertThat(send(serializer, Absent.INSTANCE)).isSameAs(Absent.INSTANCE);
        assertThat(send(serializer, new Absent())).isNotSameAs(Absent.INSTANCE);
        assertThat(send(naming(Missing.class.getName()), Missing.INSTANCE)).isSameAs(Missing.INSTANCE);
    }

    @Test
    void constantThatCanChangeIsCopied() {
        assertThat(send(serializer, Bean.DEFAULT)).isEqualTo(Bean.DEFAULT).isNotSameAs(Bean.DEFAULT);
    }

    @Test
    void markedTypeIsRefusedWithItsOwnRemedyWhateverTheSettingSays() {
        assertThatThrownBy(() -> naming("*").serialize(List.of(new Marked(1))))
                .hasMessage(Marked.class.getName()
                        + " cannot be serialized: it is in an element of List.of. Open it in the task");
    }

    @Test
    void misspeltNamesArePointedOut() {
        assertThatThrownBy(() -> naming("com.acme.**")).hasMessageContainingAll("kryo.classes", "com.acme.**");
        assertThatThrownBy(() -> naming("com.acme.Conection").serialize(new Connection()))
                .hasMessageContaining("does not have: com.acme.Conection");
    }
}
