package io.dispatchery.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.plugin.PluginContext;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.core.serializer.KryoProvider;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SerializerContractTest {
    enum Flaw {
        WRITES_UTF_8(1),
        FORGETS_SHARING(1),
        DROPS_CAUSES(1),
        HIDES_THE_CLASS(2),
        REMEMBERS_OBJECTS(3),
        READS_TO_THE_END(4),
        NUMBERS_ITS_WRITES(4),
        KEEPS_HALF_A_WRITE(5),
        STAYS_BROKEN(5),
        USES_ITS_OWN_LOADER(6),
        SHARES_ONE_COPY(7),
        TAKES_RECORDS_FOR_IMMUTABLE(7),
        GIVES_NO_HEADER(8);

        final int rule;

        Flaw(int rule) {
            this.rule = rule;
        }
    }

    @ParameterizedTest
    @EnumSource
    void flawBreaksItsRule(Flaw flaw) throws Exception {
        assertThat(brokenRules(flaw, flaw.rule)).containsExactly(flaw.rule);
    }

    @Test
    void serializerWithNoFlawPasses() throws Exception {
        assertThat(brokenRules(null, 0)).isEmpty();
    }

    private static Set<Integer> brokenRules(Flaw flaw, int onlyRule) throws Exception {
        SerializerContract suite = new SerializerContract() {
            @Override
            protected Serializer.Provider provider() {
                return new FlawedProvider(flaw);
            }
        };
        Set<Integer> broken = new TreeSet<>();
        for (Method test : SerializerContract.class.getDeclaredMethods()) {
            Rule rule = test.getAnnotation(Rule.class);
            if (rule != null && (onlyRule == 0 || rule.value() == onlyRule)) {
                try {
                    test.invoke(suite);
                } catch (InvocationTargetException e) {
                    broken.add(rule.value());
                }
            }
        }
        return broken;
    }

    private record FlawedProvider(Flaw flaw) implements Serializer.Provider {
        @Override
        public String name() {
            return "flawed";
        }

        @Override
        public Serializer create(PluginContext given) {
            ClassLoader loader = flaw == Flaw.USES_ITS_OWN_LOADER ? getClass().getClassLoader() : given.classLoader();
            Serializer sound =
                    new KryoProvider().create(new TestContext("a", given.settings(), loader, given.scratchDirectory()));
            return new Serializer() {
                @Override
                public Codec codec() {
                    return new FlawedCodec(sound, flaw);
                }

                @Override
                public Supplier<Object> copies(byte[] bytes) {
                    Object only = deserialize(bytes);
                    return flaw == Flaw.SHARES_ONE_COPY ? () -> only : Serializer.super.copies(bytes);
                }
            };
        }
    }

    private static final class FlawedCodec implements Serializer.Codec {
        private final Serializer sound;
        private final Flaw flaw;
        private final IdentityHashMap<Object, byte[]> written = new IdentityHashMap<>();
        private int writes;
        private int reads;
        private boolean broken;

        FlawedCodec(Serializer sound, Flaw flaw) {
            this.sound = sound;
            this.flaw = flaw;
        }

        @Override
        public void write(Object value, ByteSink sink) {
            if (flaw == Flaw.KEEPS_HALF_A_WRITE) {
                sink.write(0);
            }
            try {
                byte[] bytes = flaw == Flaw.REMEMBERS_OBJECTS
                        ? written.computeIfAbsent(value, sound::serialize)
                        : sound.serialize(broken ? null : harm(value));
                if (flaw == Flaw.NUMBERS_ITS_WRITES) {
                    sink.write(writes++);
                }
                sink.write(bytes);
            } catch (DispatcheryException e) {
                broken = flaw == Flaw.STAYS_BROKEN;
                throw flaw == Flaw.HIDES_THE_CLASS ? new DispatcheryException("cannot serialize") : e;
            }
        }

        private Object harm(Object value) {
            if (flaw == Flaw.WRITES_UTF_8 && value instanceof String text) {
                return new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
            } else if (flaw == Flaw.FORGETS_SHARING && value instanceof List<?> list) {
                return new ArrayList<>(list.stream().map(sound.codec()::copy).toList());
            } else if (flaw == Flaw.DROPS_CAUSES && value instanceof IllegalStateException failure) {
                return new IllegalStateException(failure.getMessage());
            }
            return value;
        }

        @Override
        public Object read(ByteSource source) {
            if (flaw == Flaw.KEEPS_HALF_A_WRITE) {
                source.readByte();
            } else if (flaw == Flaw.NUMBERS_ITS_WRITES && source.readByte() != reads++) {
                throw new DispatcheryException("out of order");
            }
            Object value = sound.codec().read(source);
            while (flaw == Flaw.READS_TO_THE_END && source.hasMore()) {
                source.readByte();
            }
            return value;
        }

        @Override
        public Object copy(Object value) {
            return flaw == Flaw.TAKES_RECORDS_FOR_IMMUTABLE && value instanceof Record
                    ? value
                    : Serializer.Codec.super.copy(value);
        }

        @Override
        public Serializer.Batch batch() {
            Serializer.Batch whole =
                    flaw == Flaw.GIVES_NO_HEADER ? sound.codec().batch() : this::write;
            return new Serializer.Batch() {
                @Override
                public void write(Object value, ByteSink sink) {
                    whole.write(value, sink);
                }
            };
        }

        @Override
        public void close() {}
    }
}
