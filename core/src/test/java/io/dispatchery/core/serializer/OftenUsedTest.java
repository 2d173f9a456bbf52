package io.dispatchery.core.serializer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.bytes.ByteSink;
import io.dispatchery.api.bytes.ByteSource;
import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.core.serializer.field.HotFields;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Classes and strings that come often take quicker ways, which must give what the first ones do. */
class OftenUsedTest {
    private static final int MANY = 2 * HotFields.OFTEN;

    private final Serializer.Codec writer = Serializers.create().codec();
    private final Serializer.Codec reader = Serializers.create().codec();

    record Flat(
            long a,
            int b,
            double c,
            boolean d,
            char e,
            byte f,
            short g,
            float h,
            String i,
            Long j,
            DayOfWeek k,
            BigDecimal l) {
        static Flat of(int n) {
            return new Flat(
                    -3_000_000_000L * n,
                    -n,
                    n % 5 == 0 ? -0.0 : n / 7.0,
                    n % 2 == 0,
                    (char) n,
                    (byte) n,
                    (short) -n,
                    n / 3f,
                    n % 3 == 0 ? null : "€é".substring(n % 2) + n % 100,
                    n % 4 == 0 ? null : Long.valueOf(n),
                    DayOfWeek.of(1 + n % 7),
                    BigDecimal.valueOf(n, 2));
        }
    }

    @SuppressWarnings("serial")
    static class Base implements Serializable {
        final long id;
        String name;

        Base(long id) {
            this.id = id;
        }
    }

    @SuppressWarnings("serial")
    static final class Bean extends Base {
        final List<Object> parts = new ArrayList<>();
        int count;
        double share;
        boolean active;
        char grade;
        DayOfWeek day;
        transient int scratch;

        Bean(int n) {
            super(-n * 5_000_000_000L);
            Flat flat = Flat.of(n);
            name = flat.i;
            count = flat.b;
            share = flat.c;
            active = flat.d;
            grade = flat.e;
            day = flat.k;
            parts.add(flat);
            scratch = 1;
        }

        List<Object> fields() {
            return Arrays.asList(id, name, parts, count, share, active, grade, day);
        }
    }

    record Checked(int number) {
        static boolean refuses;

        Checked {
            if (refuses) {
                throw new IllegalStateException("not now");
            }
        }
    }

    @Test
    void everyKindOfFieldArrivesAndIsCopied() {
        for (int n = 0; n < MANY; n++) {
            Bean bean = new Bean(n);
            for (Bean other : List.of(send(bean), (Bean) writer.copy(bean))) {
                assertThat(other.fields().equals(bean.fields()))
                        .as("bean %d", n)
                        .isTrue();
                assertThat(other.parts != bean.parts && other.scratch == 0).isTrue();
            }
        }
    }

    @Test
    void readerThatKnowsAClassWellReadsPrimitivesThatKeepTheirIdentity() {
        IntStream.range(0, MANY).forEach(n -> send(new Bean(n)));
        IdentityHashMap<Object, Bean> byIdentity = new IdentityHashMap<>();
        byIdentity.put("key", new Bean(2));

        Map<?, ?> arrived =
                (Map<?, ?>) reader.read(new ByteSource(Serializers.create().serialize(byIdentity)));

        assertThat(((Bean) arrived.values().iterator().next()).fields()).isEqualTo(new Bean(2).fields());
    }

    @Test
    void constructorOfARecordStillRunsAndItsFailureNamesTheRecord() {
        IntStream.range(0, MANY).forEach(n -> send(new Checked(n)));
        Checked last = new Checked(1);
        Checked.refuses = true;
        try {
            assertThatThrownBy(() -> send(last))
                    .isInstanceOf(DispatcheryException.class)
                    .hasMessageContainingAll("cannot read", "Checked", "not now");
        } finally {
            Checked.refuses = false;
        }
    }

    @Test
    void shortStringsThatAreMuchAlikeStayApart() {
        Random random = new Random(1);
        List<String> texts = new ArrayList<>();
        for (int i = 0; i < MANY; i++) {
            char[] chars = new char[random.nextInt(18)];
            if (chars.length > 0) {
                chars[random.nextInt(chars.length)] = "\0\1\u00ff".charAt(random.nextInt(3));
            }
            texts.add(new String(chars));
        }

        assertThat(send(texts).equals(texts)).isTrue();
    }

    @Test
    void shortStringThatRepeatsIsMadeOnce() {
        List<String> statuses = new ArrayList<>();
        IntStream.range(0, 1_000).forEach(n -> statuses.add("active"));
        List<String> arrived = send(statuses);

        assertThat(arrived.get(900)).isEqualTo("active").isSameAs(arrived.get(901));
    }

    @Test
    void equalStringsStayApartAsKeysByIdentity() {
        IdentityHashMap<String, Integer> byIdentity = new IdentityHashMap<>();
        IntStream.range(0, 1_000).forEach(n -> byIdentity.put(new String(new char[] {'k'}), n));

        assertThat(send(byIdentity).size()).isEqualTo(1_000);
    }

    @SuppressWarnings("unchecked")
    private <T> T send(T value) {
        ByteSink bytes = new ByteSink();
        writer.write(value, bytes);
        return (T) reader.read(new ByteSource(bytes.array(), 0, bytes.size()));
    }
}
