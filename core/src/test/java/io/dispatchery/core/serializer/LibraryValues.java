package io.dispatchery.core.serializer;

import static io.dispatchery.core.serializer.Row.check;
import static io.dispatchery.core.serializer.Row.equal;
import static io.dispatchery.core.serializer.Row.printed;
import static io.dispatchery.core.serializer.Row.same;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.Range;
import io.dispatchery.core.serializer.Samples.Fn;
import java.io.File;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.text.DecimalFormat;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Values made of the JDK's classes and Guava's. */
@SuppressWarnings({"JavaUtilDate", "JdkObsolete"}) // Users still send these.
final class LibraryValues {
    private static final Comparator<Integer> DOWN = Comparator.reverseOrder();

    private LibraryValues() {}

    static Stream<Row> all() {
        return Stream.of(scalars(), lists(), sets(), maps(), views(), ordered(), times(), others(), guava())
                .flatMap(rows -> rows);
    }

    private static Stream<Row> scalars() {
        Object[] arrays = {
            new boolean[] {true, false},
            new byte[] {-1},
            new short[] {-2},
            new char[] {'\uffff'},
            new int[] {-3, 4},
            new long[] {Long.MIN_VALUE},
            new float[] {Float.NaN},
            new double[] {-0.0},
            new int[][] {{}, null, {1}}
        };
        return Stream.of(
                same(
                        "boxed",
                        List.of(true, false, (byte) -1, (short) -2, '\uffff', Integer.MIN_VALUE, -0.0f, Double.NaN)),
                same("Long extremes", List.of(Long.MIN_VALUE, -1L, 0L, Long.MAX_VALUE)),
                same("strings", List.of("", "caf\u00e9", "\u65e5\u672c", "a\0\ud83d\ude00", "x".repeat(70_000))),
                same("lone surrogate String", "a\ud800b"),
                check("primitive arrays", arrays, it -> Arrays.deepEquals(it, arrays)),
                same("BigDecimal", new BigDecimal("-12345678901234567890123.456")),
                same("BigDecimal 0.00", new BigDecimal("0.00")),
                same(
                        "BigInteger",
                        List.of(BigInteger.TWO.pow(63), BigInteger.TWO.pow(63).negate(), BigInteger.TEN)));
    }

    private static Stream<Row> lists() {
        List<Integer> three = List.of(1, 2, 3);
        return Stream.of(
                check("List.of", three, it -> it.equals(three) && catchThrowable(() -> it.contains(null)) != null),
                same("List.of(1)", List.of(1)),
                same("List.of()", List.of()),
                check("same List.of twice", List.of(three, three), it -> it.get(0) == it.get(1)),
                same("Stream.toList", three.stream().toList()),
                same("Stream.toList with null", Stream.of(1, null).toList()),
                check("Stream.toList contains(null)", three.stream().toList(), it -> !it.contains(null)),
                check("empty Stream.toList contains(null)", Stream.of().toList(), it -> !it.contains(null)),
                same("ArrayList", new ArrayList<>(Arrays.asList(1, null))),
                same("emptyList", Collections.emptyList()),
                same("singletonList", Collections.singletonList(null)),
                same("Arrays.asList", Arrays.asList("a", "b")),
                same("nCopies", Collections.nCopies(100_000, "a")),
                same("unmodifiableList", Collections.unmodifiableList(new ArrayList<>(three))),
                same("synchronizedList", Collections.synchronizedList(new ArrayList<>(three))),
                check(
                        "bounded LinkedBlockingQueue",
                        filled(new LinkedBlockingQueue<>(5)),
                        it -> it.remainingCapacity() == 2));
    }

    private static Stream<Row> sets() {
        return Stream.of(
                same("Set.of", Set.of(1, 2, 3)),
                same("HashSet", filled(new HashSet<>())),
                printed("LinkedHashSet", filled(new LinkedHashSet<>())),
                same("unmodifiableSet", Collections.unmodifiableSet(filled(new HashSet<>()))),
                same("newSetFromMap", filled(Collections.newSetFromMap(new ConcurrentHashMap<>()))),
                same("EnumSet", EnumSet.of(DayOfWeek.MONDAY, DayOfWeek.FRIDAY)),
                same("BitSet", BitSet.valueOf(new long[] {5, 9})));
    }

    private static Stream<Row> maps() {
        Properties defaults = new Properties();
        defaults.setProperty("k", "v");
        IdentityHashMap<String, Integer> identities = new IdentityHashMap<>();
        identities.put(new String(new char[] {'a'}), 1);
        identities.put(new String(new char[] {'a'}), 2);
        return Stream.of(
                same("Map.of", Map.of("a", 1, "b", 2)),
                same("HashMap", mapped(new HashMap<>())),
                same("unmodifiableMap", Collections.unmodifiableMap(mapped(new HashMap<>()))),
                same("EnumMap", new EnumMap<>(Map.of(DayOfWeek.MONDAY, 1))),
                same("EnumMap empty", new EnumMap<>(DayOfWeek.class)),
                same("ConcurrentHashMap", mapped(new ConcurrentHashMap<>())),
                printed("LinkedHashMap insertion", mapped(new LinkedHashMap<>())),
                check(
                        "LinkedHashMap access-order",
                        mapped(new LinkedHashMap<>(16, 0.75f, true)),
                        it -> it.get(2) != null && List.copyOf(it.keySet()).equals(List.of(3, 1, 2))),
                check("IdentityHashMap String keys", identities, it -> it.size() == 2),
                check(
                        "IdentityHashMap whose key is also outside it",
                        List.of(identities.keySet().iterator().next(), identities),
                        it -> ((Map<?, ?>) it.get(1)).containsKey(it.get(0))),
                check("Properties defaults", new Properties(defaults), it -> "v".equals(it.getProperty("k"))),
                equal("Map.entry", Map.entry("a", 1)),
                same("SimpleEntry", new AbstractMap.SimpleEntry<>("a", null)));
    }

    private static Stream<Row> views() {
        Map<Integer, String> map = mapped(new LinkedHashMap<>());
        return Stream.of(
                equal("ArrayList.subList", filled(new ArrayList<>()).subList(1, 3)),
                equal("List.of.subList", List.of(1, 2, 3).subList(1, 3)),
                equal("HashMap.keySet", mapped(new HashMap<>()).keySet()),
                equal("entrySet", map.entrySet()),
                equal("EnumMap.entrySet", new EnumMap<>(Map.of(DayOfWeek.MONDAY, 1, DayOfWeek.FRIDAY, 2)).entrySet()),
                check("values", map.values(), it -> List.copyOf(it).equals(List.of("2", "3", "1"))),
                check("TreeMap.keySet", mapped(new TreeMap<>(DOWN)).navigableKeySet(), it -> it.higher(3) == 2),
                equal("unmodifiable view of a view", Collections.unmodifiableSet(map.keySet())));
    }

    private static Stream<Row> ordered() {
        Comparator<String> byLength = Comparator.comparing((Fn<String, Integer>) String::length);
        Comparator<Integer> lambda = (Comparator<Integer> & Serializable) (a, b) -> Integer.compare(b, a);
        TreeSet<String> words = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        words.add("Word");
        return Stream.of(
                same("reverseOrder", DOWN),
                same("naturalOrder", Comparator.naturalOrder()),
                check("comparing(serializable lambda)", byLength, it -> it.compare("b", "aa") < 0),
                check("comparing(ser).reversed", byLength.reversed(), it -> it.compare("b", "aa") > 0),
                check("nullsFirst", Comparator.nullsFirst(DOWN), it -> it.compare(null, 1) < 0 && it.compare(1, 2) > 0),
                check("TreeMap reverseOrder", mapped(new TreeMap<>(DOWN)), it -> it.higherKey(3) == 2),
                check("TreeMap lambda comparator", mapped(new TreeMap<>(lambda)), it -> it.higherKey(3) == 2),
                check("TreeSet CASE_INSENSITIVE", words, it -> it.contains("WORD")),
                check("PriorityQueue reverseOrder", filled(new PriorityQueue<>(DOWN)), it -> it.peek() == 3),
                check(
                        "PriorityBlockingQueue comparator",
                        filled(new PriorityBlockingQueue<>(4, DOWN)),
                        it -> it.peek() == 3),
                check(
                        "ConcurrentSkipListSet comparator",
                        filled(new ConcurrentSkipListSet<>(DOWN)),
                        it -> it.higher(3) == 2),
                check(
                        "ConcurrentSkipListMap comparator",
                        mapped(new ConcurrentSkipListMap<>(DOWN)),
                        it -> it.higherKey(3) == 2));
    }

    private static Stream<Row> times() {
        ZonedDateTime twice = LocalDateTime.parse("2024-10-27T02:30").atZone(ZoneId.of("Europe/Berlin"));
        return Stream.of(
                same(
                        "java.time, compact",
                        List.of(Instant.ofEpochSecond(-5, 7), Duration.ofNanos(-1), LocalDate.MIN, LocalDateTime.MAX)),
                same(
                        "java.time, others",
                        List.of(LocalTime.NOON, Period.of(1, 2, 3), YearMonth.of(2020, 2), OffsetDateTime.MAX)),
                same("ZonedDateTime", twice.plusDays(1)),
                same("ZonedDateTime in DST overlap", twice.withLaterOffsetAtOverlap()),
                same("Date", new Date(1234)),
                same("sql.Timestamp", Timestamp.valueOf("2020-01-02 03:04:05.123456789")),
                same("GregorianCalendar", GregorianCalendar.from(twice)),
                same("sql dates", List.of(new java.sql.Date(-5), new java.sql.Time(86_400_123L))),
                same("Timestamp before 1970", Timestamp.valueOf("1960-01-02 03:04:05.000000007")),
                same("extreme years", List.of(Year.of(Year.MIN_VALUE), YearMonth.of(-4, 12), MonthDay.of(2, 29))),
                same("offsets", List.of(ZoneOffset.ofTotalSeconds(-3601), OffsetTime.MIN, ZoneId.of("UTC+1"))),
                same("extreme times", List.of(Instant.MIN, Instant.MAX, Period.of(-1, 0, Integer.MIN_VALUE))),
                same("SimpleTimeZone", new SimpleTimeZone(1234, "odd")));
    }

    private static Stream<Row> others() {
        LongAdder adder = new LongAdder();
        adder.add(3);
        ByteBuffer buffer = ByteBuffer.allocateDirect(8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(258)
                .limit(6)
                .position(1);
        return Stream.of(
                same("Optional", List.of(Optional.of("a"), Optional.empty())),
                same("OptionalInt", List.of(OptionalInt.of(1), OptionalInt.empty())),
                same("OptionalLong", List.of(OptionalLong.of(1), OptionalLong.empty())),
                same("OptionalDouble", List.of(OptionalDouble.of(1), OptionalDouble.empty())),
                same("UUID", new UUID(-1, 2)),
                same("URI", URI.create("file:/a%20b")),
                same("Path", Path.of("a", "..", "b c")),
                same("Currency", Currency.getInstance("EUR")),
                same("Charset", StandardCharsets.UTF_16LE),
                printed("AtomicInteger", new AtomicInteger(-4)),
                printed("AtomicBoolean", new AtomicBoolean(true)),
                printed("StringBuffer", new StringBuffer("\ud800 \0 \u65e5")),
                printed("empty StringBuilder", new StringBuilder("a").delete(0, 1)),
                same("File", new File("a/b")),
                same("Class", List.of(int.class, Samples.Plain[].class)),
                same("InetAddress", InetAddress.getLoopbackAddress()),
                same("InetSocketAddress", new InetSocketAddress(InetAddress.getLoopbackAddress(), 1)),
                printed("ClassNotFoundException", new ClassNotFoundException("a", new Error())),
                same("DecimalFormat", new DecimalFormat("#.0")),
                same("Locale with script", Locale.forLanguageTag("zh-Hant-TW")),
                check(
                        "Pattern",
                        Pattern.compile("a+", Pattern.CASE_INSENSITIVE),
                        it -> it.matcher("AA").matches()),
                printed("AtomicLong", new AtomicLong(4)),
                printed("AtomicReference", new AtomicReference<>(new Samples.Plain("a", 1))),
                printed("LongAdder", adder),
                printed("StringBuilder", new StringBuilder("ab").reverse()),
                check("Random", new Random(1), it -> it.nextLong() == new Random(1).nextLong()),
                same(
                        "read-only ByteBuffer",
                        ByteBuffer.wrap(new byte[] {1, 2, 3}, 1, 1).asReadOnlyBuffer()),
                check(
                        "ByteBuffer",
                        buffer,
                        it -> it.equals(buffer) && it.isDirect() && it.clear().getLong() == 258));
    }

    @SuppressWarnings("ReferenceEquality") // Identity is what is checked.
    private static Stream<Row> guava() {
        ImmutableListMultimap<String, Integer> multimap = ImmutableListMultimap.of("a", 1, "a", 2);
        return Stream.of(
                same("ImmutableList", ImmutableList.of(1, new Samples.Plain("a", 1))),
                check("ImmutableList empty", ImmutableList.of(), it -> it == ImmutableList.of()),
                same("ImmutableSet", ImmutableSet.of(1, 2)),
                same("ImmutableMap", ImmutableMap.of("a", 1, "b", 2)),
                same("ImmutableSortedSet", ImmutableSortedSet.of(2, 1)),
                same("ImmutableListMultimap", multimap),
                same("ArrayListMultimap", ArrayListMultimap.create(multimap)),
                same("HashMultimap", HashMultimap.create(multimap)),
                same("HashMultiset", HashMultiset.create(List.of(1, 1, 2))),
                same("HashBasedTable", HashBasedTable.create(ImmutableTable.of(1, 2, 3))),
                check(
                        "HashBiMap",
                        HashBiMap.create(Map.of("a", 1)),
                        it -> "a".equals(it.inverse().get(1))),
                check("Guava Range.atLeast", Range.atLeast(1), it -> !it.hasUpperBound() && it.contains(5)),
                same("Guava Optional.absent", com.google.common.base.Optional.absent()));
    }

    private static <C extends Collection<Integer>> C filled(C collection) {
        collection.addAll(List.of(2, 3, 1));
        return collection;
    }

    private static <M extends Map<Integer, String>> M mapped(M map) {
        List.of(2, 3, 1).forEach(key -> map.put(key, key.toString()));
        return map;
    }
}
