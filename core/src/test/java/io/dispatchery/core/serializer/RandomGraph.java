package io.dispatchery.core.serializer;

import io.dispatchery.core.serializer.GraphSamples.Holder;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * Makes a graph that Java serialization delivers whole. An object that is made from its contents, such as a record, lies
 * on no cycle, since Java gives null or a stand-in for it there.
 */
@SuppressWarnings({"JdkObsolete", "JavaUtilDate"}) // Users still send these.
final class RandomGraph {
    private final Random random;
    /** The objects that may be referred to again, whether or not they have their contents yet. */
    private final List<Object> made = new ArrayList<>();
    /** Those among them that reach no unfinished object. */
    private final List<Object> acyclic = new ArrayList<>();

    private boolean cyclesAllowed = true;
    private int budget;

    RandomGraph(long seed) {
        random = new Random(seed);
        budget = 1 + random.nextInt(60);
    }

    Object next() {
        List<Object> known = cyclesAllowed ? made : acyclic;
        int choice = random.nextInt(10);
        if (choice < 2 && !known.isEmpty()) {
            return known.get(random.nextInt(known.size()));
        } else if (choice < 3 || budget-- <= 0) {
            return random.nextBoolean() ? scalar() : share(leaf());
        }
        return choice < 6 ? holder() : choice < 8 ? container() : madeFromContents();
    }

    private <T> T start(T object) {
        made.add(object);
        return object;
    }

    private <T> T finish(T object) {
        if (!cyclesAllowed) {
            acyclic.add(object);
        }
        return object;
    }

    private Object share(Object object) {
        acyclic.add(object);
        return start(object);
    }

    @SafeVarargs
    private <T> T oneOf(Supplier<? extends T>... choices) {
        return choices[random.nextInt(choices.length)].get();
    }

    private Object scalar() {
        return this.<Object>oneOf(
                () -> null,
                random::nextInt,
                random::nextLong,
                random::nextDouble,
                random::nextBoolean,
                () -> (char) random.nextInt(),
                () -> String.valueOf((char) random.nextInt(300)).repeat(random.nextInt(5)),
                () -> random.nextBoolean() ? Samples.Operation.PLUS : Samples.Operation.TIMES,
                () -> Samples.Singleton.INSTANCE,
                () -> int[].class);
    }

    private Object leaf() {
        Instant instant = Instant.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000_000));
        return this.<Object>oneOf(
                () -> "long".repeat(16 + random.nextInt(3)),
                () -> random.longs(random.nextInt(4)).toArray(),
                () -> new BigDecimal(new BigInteger(random.nextInt(130), random).negate(), random.nextInt(9) - 4),
                () -> new UUID(random.nextLong(), random.nextLong()),
                () -> BitSet.valueOf(random.longs(random.nextInt(3)).toArray()),
                () -> Date.from(instant),
                () -> java.sql.Timestamp.from(instant),
                () -> instant,
                () -> instant.atOffset(ZoneOffset.ofTotalSeconds(random.nextInt(7_200) - 3_600)),
                () -> instant.atZone(ZoneId.of("Europe/Berlin")),
                () -> new PriorityQueue<>(random.ints(4).boxed().toList()),
                () -> new TreeSet<>(random.ints(3).boxed().toList()),
                () -> new HashSet<>(random.ints(20).boxed().toList()));
    }

    private Object holder() {
        Holder holder = start(this.<Holder>oneOf(
                GraphSamples.Base::new,
                GraphSamples.Derived::new,
                GraphSamples.Hooked::new,
                GraphSamples.Renamed::new,
                GraphSamples.External::new,
                GraphSamples.Replaced::new,
                GraphSamples.Resolved::new,
                GraphSamples.LabelledList::new));
        holder.hold(next(), next());
        return finish(holder);
    }

    private Object container() {
        return finish(this.<Object>oneOf(this::collection, this::map, this::array, this::wrapper));
    }

    private Object collection() {
        Collection<Object> collection = start(this.<Collection<Object>>oneOf(
                ArrayList::new, LinkedList::new, Vector::new, ArrayDeque::new, CopyOnWriteArrayList::new));
        for (int i = random.nextInt(4); i > 0; i--) {
            collection.add(nextNotNull());
        }
        return collection;
    }

    private Object map() {
        Map<Object, Object> map = start(this.<Map<Object, Object>>oneOf(
                HashMap::new,
                LinkedHashMap::new,
                () -> new LinkedHashMap<>(4, 0.75f, true),
                TreeMap::new,
                () -> new TreeMap<>(Collections.reverseOrder()),
                Hashtable::new,
                ConcurrentHashMap::new,
                ConcurrentSkipListMap::new));
        for (int i = random.nextInt(4); i > 0; i--) {
            map.put("key" + random.nextInt(50), nextNotNull());
        }
        return map;
    }

    private Object array() {
        Object[] array = start(random.nextBoolean() ? new Object[random.nextInt(4)] : new Serializable[2]);
        Object view = random.nextBoolean() ? array : start(Arrays.asList(array));
        Arrays.setAll(array, index -> next());
        return view;
    }

    private Object wrapper() {
        AtomicReference<Object> reference = new AtomicReference<>();
        Object wrapper = start(this.<Object>oneOf(
                () -> reference,
                () -> Collections.singletonList(reference),
                () -> Collections.singletonMap("key", reference),
                () -> new AbstractMap.SimpleEntry<>(reference, 1),
                () -> Collections.synchronizedCollection(new LinkedHashSet<>(List.of(reference))),
                () -> Collections.unmodifiableList(new LinkedList<>(List.of(reference)))));
        reference.set(next());
        return wrapper;
    }

    private Object madeFromContents() {
        boolean before = cyclesAllowed;
        cyclesAllowed = false;
        Object first = nextNotNull();
        Object second = nextNotNull();
        cyclesAllowed = before;
        return share(this.<Object>oneOf(
                () -> new GraphSamples.Both(first, second, random.nextInt()),
                () -> List.of(first, second),
                () -> Map.of("key", first),
                () -> Collections.unmodifiableList(new ArrayList<>(List.of(first))),
                () -> (Samples.Source<Object>) () -> new Object[] {first, second}));
    }

    private Object nextNotNull() {
        return Objects.requireNonNullElse(next(), "none");
    }
}
