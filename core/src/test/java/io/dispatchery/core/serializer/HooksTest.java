package io.dispatchery.core.serializer;

import static io.dispatchery.core.serializer.Serializers.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.core.serializer.Samples.Fn;
import io.dispatchery.core.serializer.Samples.Two;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OptionalDataException;
import java.io.Serializable;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** The corners of Java serialization's methods. */
class HooksTest {
    /** It writes more than it reads, and reads past the end of what its subclass wrote. */
    static class Careless implements Serializable {
        transient Object unread;

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.write(new byte[1_000]);
            out.writeObject(unread);
        }

        private void readObject(ObjectInputStream in) throws IOException {
            in.readInt();
        }
    }

    static final class Curious extends Careless {
        transient List<Object> seen;

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeShort(1);
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            seen = new ArrayList<>();
            for (int i = 0; i < 2; i++) {
                try {
                    in.readObject();
                } catch (OptionalDataException e) {
                    seen.add(e.eof ? "end" : in.skipBytes(e.length));
                }
            }
            seen.add(in.read());
            in.registerValidation(() -> seen.add("second"), 1);
            in.registerValidation(() -> seen.add("first"), 2);
        }
    }

    static final class Swallowing implements Serializable {
        private void writeObject(ObjectOutputStream out) {
            try {
                out.writeObject(List.of(new Thread()));
            } catch (IOException | RuntimeException e) {
                // The serializer has to notice all the same.
            }
        }
    }

    static final class Members implements Serializable {
        private Object writeReplace() {
            return new HashMap<>();
        }
    }

    static final class Document implements Serializable {
        final Members members = new Members();
    }

    /** It travels as a map of the JDK's, as Gson's does. */
    public static final class OwnMap extends AbstractMap<String, Integer> implements Serializable {
        private final transient Map<String, Integer> entries = new TreeMap<>();

        @Override
        public Integer put(String key, Integer value) {
            return entries.put(key, value);
        }

        @Override
        public Set<Entry<String, Integer>> entrySet() {
            return entries.entrySet();
        }

        private Object writeReplace() {
            return new LinkedHashMap<>(this);
        }
    }

    record Json(OwnMap members) {}

    static class NoEmptyConstructor {
        NoEmptyConstructor(int unused) {}
    }

    static final class Orphan extends NoEmptyConstructor implements Serializable {
        Orphan() {
            super(1);
        }
    }

    static final class Animal {}

    /** For each of the two methods, javac writes only the first of its references into the factory. */
    static final class LikeReferences {
        static final Fn<StringBuilder, Integer> FIRST = Object::hashCode;
        static final Fn<Animal, Integer> NARROWED = Object::hashCode;
        static final Fn<Object, Class<?>> WIDE = Object::getClass;
        static final Fn<Animal, Class<?>> WIDENED = Object::getClass;
    }

    @Test
    void hookSeesOnlyItsOwnDataAndWhatItLeavesIsStillShared() {
        Curious curious = new Curious();
        curious.unread = new int[] {5};
        Two<Curious, Object> arrived = send(new Two<>(curious, curious.unread));
        assertThat(arrived.first().seen).containsExactly(2, "end", -1, "first", "second");
        assertThat(arrived.second()).isEqualTo(new int[] {5});
    }

    @Test
    void refusalCountsEvenIfAHookCatchesIt() {
        assertThatThrownBy(() -> Serializers.create().serialize(new Swallowing()))
                .hasMessageContainingAll("java.lang.Thread", Swallowing.class.getName());
    }

    @Test
    void replacementThatItsFieldCannotHoldIsExplained() {
        assertThatThrownBy(() -> send(new Document()))
                .isInstanceOf(PermanentFailureException.class)
                .hasMessageContainingAll("field members of", "java.util.HashMap", "writeReplace", "kryo.serializers");
    }

    @Test
    void mapThatTravelsAsAnotherIsMadeAgainForItsField() {
        Json json = new Json(new OwnMap());
        json.members().put("a", 1);
        assertThat(send(json)).isEqualTo(json);
    }

    @Test
    void classThatNoReaderCouldMakeIsRefusedByTheWriter() {
        assertThatThrownBy(() -> Serializers.create().serialize(new Orphan()))
                .hasMessageContainingAll(Orphan.class.getName(), NoEmptyConstructor.class.getName(), "constructor");
    }

    @Test
    void methodReferenceThatJavacMistakesForAnotherWorksOrNamesThatCause() {
        assertThat(send(LikeReferences.WIDE).apply("")).isEqualTo(String.class);
        assertThat(send(LikeReferences.WIDENED).apply(new Animal())).isEqualTo(Animal.class);
        StringBuilder text = new StringBuilder();
        Animal animal = new Animal();
        List<String> outcomes = new ArrayList<>();
        for (Runnable use : List.<Runnable>of(
                () -> assertThat(send(LikeReferences.FIRST).apply(text)).isEqualTo(text.hashCode()),
                () -> assertThat(send(LikeReferences.NARROWED).apply(animal)).isEqualTo(animal.hashCode()))) {
            try {
                use.run();
                outcomes.add("works");
            } catch (PermanentFailureException e) {
                assertThat(e).hasMessageContainingAll("::hashCode", "StringBuilder", "Animal", "javac", "lambda");
                outcomes.add("named");
            }
        }
        assertThat(outcomes).hasSize(2).contains("works");
    }
}
