package io.dispatchery.task.shuffle.key;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.apache.commons.lang3.builder.EqualsBuilder;

/**
 * Classes with their own {@code equals}. Each has a constructor that takes an id and a variant. Keys are equal exactly
 * if their ids are, and the variant changes whatever else it can.
 */
@SuppressWarnings({"EqualsGetClass", "EffectivelyPrivate", "UnusedVariable", "InconsistentHashCode"})
final class SampleKeys {
    private static final int SEED = new Random().nextInt();

    private SampleKeys() {}

    enum Suit {
        CLUBS,
        HEARTS {},
        SPADES;

        static Suit of(int id) {
            return values()[id % 3];
        }
    }

    private static String spelled(int id, int variant) {
        return (variant % 2 == 0 ? "key" : "KEY") + id;
    }

    record HashesItsClass(int id, int variant) implements Serializable {
        @Override
        public boolean equals(Object other) {
            return other instanceof HashesItsClass that && that.id == id;
        }

        @Override
        public int hashCode() {
            return Objects.hash(getClass(), id, SEED);
        }
    }

    static final class AsIntelliJWritesIt implements Serializable {
        private final Suit suit;
        private final long id;
        private final double weight;
        private final int[] pips;
        private final List<Suit> trumps;
        private final String note;

        AsIntelliJWritesIt(int id, int variant) {
            suit = Suit.of(id);
            this.id = id;
            weight = id / 2.0;
            pips = new int[] {id};
            trumps = variant % 2 == 0 ? List.of(suit) : Arrays.asList(suit);
            note = "note " + variant;
        }

        @Override
        public boolean equals(Object o) {
            if (this == o) return true;
            if (o == null || getClass() != o.getClass()) return false;
            AsIntelliJWritesIt that = (AsIntelliJWritesIt) o;
            return id == that.id
                    && Double.compare(that.weight, weight) == 0
                    && suit == that.suit
                    && Arrays.equals(pips, that.pips)
                    && Objects.equals(trumps, that.trumps);
        }

        @Override
        public int hashCode() {
            return 31 * Objects.hash(suit, id, weight, trumps) + Arrays.hashCode(pips);
        }
    }

    /** Its enum is null in all but a few keys. */
    static final class AsEclipseWritesIt implements Serializable {
        private final String name;
        private final Suit rare;
        private final double weight;

        AsEclipseWritesIt(int id, int variant) {
            name = id == 0 ? null : "key" + id;
            rare = id % 97 == 96 ? Suit.HEARTS : null;
            weight = variant % 2 == 0 ? Double.NaN : Double.longBitsToDouble(-1);
        }

        @Override
        public boolean equals(Object obj) {
            if (!(obj instanceof AsEclipseWritesIt other)) return false;
            if (name == null) {
                if (other.name != null) return false;
            } else if (!name.equals(other.name)) return false;
            if (Double.doubleToLongBits(weight) != Double.doubleToLongBits(other.weight)) return false;
            return rare == null ? other.rare == null : rare.equals(other.rare);
        }

        @Override
        public int hashCode() {
            return Objects.hash(name, rare, weight);
        }
    }

    static final class WithEqualsBuilder implements Serializable {
        private final Suit suit;
        private final long id;

        WithEqualsBuilder(int id, int variant) {
            suit = Suit.of(id);
            this.id = id;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof WithEqualsBuilder that
                    && new EqualsBuilder()
                            .append(id, that.id)
                            .append(suit, that.suit)
                            .isEquals();
        }

        @Override
        public int hashCode() {
            return Objects.hash(suit, id);
        }
    }

    static final class Normalizes implements Serializable {
        private final Suit suit;
        private final String name;
        private final String padded;
        private final BigDecimal amount;
        private final double zero;

        Normalizes(int id, int variant) {
            suit = Suit.of(id);
            name = spelled(id, variant);
            padded = name + " ".repeat(variant);
            amount = BigDecimal.valueOf(id).setScale(variant);
            zero = variant % 2 == 0 ? 0.0 : -0.0;
        }

        private String plain() {
            return padded.trim().toLowerCase(Locale.ROOT);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Normalizes that
                    && suit == that.suit
                    && name.equalsIgnoreCase(that.name)
                    && plain().equals(that.plain())
                    && amount.compareTo(that.amount) == 0
                    && zero == that.zero;
        }

        @Override
        public int hashCode() {
            return Objects.hash(suit, plain());
        }
    }

    static class Base implements Serializable {
        private final Suit suit;
        private final int id;

        Base(int id, int variant) {
            suit = Suit.of(id);
            this.id = id;
        }

        int getId() {
            return id;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Base that && getId() == that.getId() && suit == that.suit;
        }

        @Override
        public int hashCode() {
            return Objects.hash(suit, getId());
        }
    }

    /** It is equal to a {@link Base} with its id. */
    static final class Inherits extends Base {
        private final int variant;

        Inherits(int id, int variant) {
            super(id, variant);
            this.variant = variant;
        }
    }

    static final class CallsSuper extends Base {
        private final String name;

        CallsSuper(int id, int variant) {
            super(id % 2, variant);
            name = "key" + id;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof CallsSuper that && super.equals(other) && name.equals(that.name);
        }

        @Override
        public int hashCode() {
            return 31 * super.hashCode() + name.hashCode();
        }
    }

    abstract static class Card implements Serializable {
        abstract Suit suit();

        abstract int id();
    }

    /** It has the name and the shape that AutoValue gives to the one implementation of a class. */
    static final class AutoValue_Card extends Card {
        private final Suit suit;
        private final int id;

        AutoValue_Card(int id, int variant) {
            suit = Suit.of(id);
            this.id = id;
        }

        @Override
        Suit suit() {
            return suit;
        }

        @Override
        int id() {
            return id;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Card that && suit.equals(that.suit()) && id == that.id();
        }

        @Override
        public int hashCode() {
            return suit.hashCode() ^ id;
        }
    }

    static final class StoresItsHash implements Serializable {
        private final Suit suit;
        private final int id;
        private final int hash;

        StoresItsHash(int id, int variant) {
            suit = Suit.of(id);
            this.id = id;
            hash = Objects.hash(suit, id);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof StoresItsHash that && id == that.id && suit == that.suit;
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    static final class ComparesItsSteadyHash implements Serializable {
        private final List<String> names;
        private final int hash;

        ComparesItsSteadyHash(int id, int variant) {
            names = List.of("key" + id);
            hash = names.hashCode();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof ComparesItsSteadyHash that && hash == that.hash && names.equals(that.names);
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }

    static final class Singleton implements Serializable {
        static final Singleton INSTANCE = new Singleton();

        private Object readResolve() {
            return INSTANCE;
        }
    }

    static final class HoldsAnything implements Serializable {
        private final Object content;

        HoldsAnything(int id, int variant) {
            this(Set.of(Singleton.INSTANCE, Suit.class, new HashesItsClass(id, variant)));
        }

        HoldsAnything(Object content) {
            this.content = content;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof HoldsAnything that && Objects.equals(content, that.content);
        }

        @Override
        public int hashCode() {
            return Objects.hashCode(content);
        }
    }

    /** No field is equal in equal keys, but the {@code hashCode} is steady. */
    static final class UnorderedPair implements Serializable {
        private final String first;
        private final String second;

        UnorderedPair(int id, int variant) {
            first = spelled(id, variant);
            second = spelled(id, variant + 1);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof UnorderedPair that
                    && ((first.equals(that.first) && second.equals(that.second))
                            || (first.equals(that.second) && second.equals(that.first)));
        }

        @Override
        public int hashCode() {
            return first.hashCode() + Objects.hashCode(second);
        }
    }

    /** Its field is compared, but is filled in only then. */
    static final class ParsesLazily implements Serializable {
        private final String text;
        private Integer number;

        ParsesLazily(int id, int variant) {
            text = "0".repeat(variant) + id;
            if (variant % 2 == 0) {
                parse();
            }
        }

        private void parse() {
            if (number == null) {
                number = Integer.valueOf(text);
            }
        }

        @Override
        public boolean equals(Object other) {
            if (!(other instanceof ParsesLazily that)) {
                return false;
            }
            parse();
            that.parse();
            return number.equals(that.number);
        }

        @Override
        public int hashCode() {
            parse();
            return number + SEED;
        }
    }

    static final class ComparesInALoop implements Serializable {
        private final Suit suit;
        private final long[] digits;

        ComparesInALoop(int id, int variant) {
            suit = Suit.of(id);
            digits = new long[] {id, variant};
        }

        @Override
        public boolean equals(Object other) {
            if (!(other instanceof ComparesInALoop that) || suit != that.suit) {
                return false;
            }
            for (int i = 0; i < digits.length - 1; i++) {
                switch (Long.signum(digits[i] - that.digits[i])) {
                    case -1, 1 -> {
                        return false;
                    }
                    default -> {}
                }
            }
            return true;
        }

        @Override
        public int hashCode() {
            return Objects.hash(suit, digits[0]);
        }
    }

    interface Numbered {
        int number();
    }

    record OneImplementation(int number, int variant) implements Numbered, Serializable {
        @Override
        public boolean equals(Object other) {
            return other instanceof Numbered that && number == that.number();
        }

        @Override
        public int hashCode() {
            return number;
        }
    }

    record AnotherImplementation(int number, int variant) implements Numbered, Serializable {
        @Override
        public boolean equals(Object other) {
            return other instanceof Numbered that && number == that.number();
        }

        @Override
        public int hashCode() {
            return List.of(number).get(0);
        }
    }

    static final class ComparesItsUnsteadyHash implements Serializable {
        private final Suit suit;
        private final int code;

        ComparesItsUnsteadyHash(int id, int variant) {
            suit = Suit.of(id);
            code = suit.hashCode();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof ComparesItsUnsteadyHash that && hashCode() == that.hashCode() && suit == that.suit;
        }

        @Override
        public int hashCode() {
            return code;
        }
    }

    record IsGivenItsHash(int id, int code) implements Serializable {
        static IsGivenItsHash of(int id) {
            return new IsGivenItsHash(id, Objects.hash(IsGivenItsHash.class, id));
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof IsGivenItsHash that && code == that.code && id == that.id;
        }

        @Override
        public int hashCode() {
            return code;
        }
    }

    static final class CachesTheHashOfItsClass implements Serializable {
        private final int id;
        private int cached;

        CachesTheHashOfItsClass(int id, int variant) {
            this.id = id;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof CachesTheHashOfItsClass that && id - that.id == 0;
        }

        @Override
        public int hashCode() {
            if (cached == 0) {
                cached = Objects.hash(getClass(), id);
            }
            return cached;
        }
    }

    abstract static class EqualToAll implements Serializable {
        @Override
        public boolean equals(Object other) {
            return other instanceof EqualToAll;
        }

        @Override
        public int hashCode() {
            return 0;
        }
    }

    static class Narrower extends EqualToAll {
        final int id;

        Narrower(int id) {
            this.id = id;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Narrower that && id == that.id;
        }

        @Override
        public int hashCode() {
            return id;
        }
    }

    /** It is equal to a {@link Narrower} with its id, in a way that its code does not show. */
    static final class HidesItsFamily extends Narrower {
        HidesItsFamily(int id) {
            super(id);
        }

        @Override
        public boolean equals(Object other) {
            return Optional.ofNullable(other).filter(super::equals).isPresent();
        }

        @Override
        public int hashCode() {
            return id;
        }
    }

    static final class OverridesAGetter extends Base {
        OverridesAGetter(int id, int variant) {
            super(id, variant);
        }

        @Override
        int getId() {
            return super.getId() / 3;
        }
    }
}
