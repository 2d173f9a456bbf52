package io.dispatchery.task.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.dispatchery.task.shuffle.spill.Footprint;
import io.dispatchery.task.shuffle.spill.ResultSizes;
import io.dispatchery.task.shuffle.spill.Workspace;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.junit.jupiter.api.Test;

class ResultSizesTest {
    private final Footprint footprint =
            new Footprint(new Workspace(new Attempt(Path.of("unused"), 0).context, Attempt.SERIALIZER));
    private final ResultSizes sizes = new ResultSizes(footprint);

    /** Counts the elements that iterators have passed over. */
    private static final class WatchedList extends ArrayList<Object> {
        long walked;

        @Override
        public Iterator<Object> iterator() {
            walked += size();
            return super.iterator();
        }
    }

    private static final class Link implements Serializable {
        final List<Link> next = new ArrayList<>();
    }

    @Test
    void lateGrowthIsFollowedAtAFewStepsForEachUpdate() {
        WatchedList list = new WatchedList();
        long note = sizes.added(list);
        for (long i = 0; i < 200_000; i++) {
            Object value = i < 199_000 ? (Object) i : new long[1_000];
            list.add(value);
            note = sizes.updated(note, list, value);
        }

        assertThat(list.walked).isLessThan(5 * 200_000);
        long truth = 199_000 * 32L + 1_000 * 8_000L;
        assertThat(sizes.bytes()).isBetween(truth * 3 / 4, truth * 5 / 4);
    }

    @Test
    void steadyResultIsSeldomMeasuredUntilItGrowsAgain() {
        WatchedList list = new WatchedList();
        list.addAll(Collections.nCopies(1_000, 1L));
        long note = sizes.added(list);
        for (long i = 0; i < 100_000; i++) {
            note = sizes.updated(note, list, i);
        }
        assertThat(list.walked).isLessThan(100_000 / 4);

        for (long i = 0; i < 5_000; i++) {
            list.add(i);
            note = sizes.updated(note, list, i);
            assertThat(sizes.bytes()).isGreaterThan(list.size() * 32L * 3 / 4);
        }
    }

    @Test
    void resultThatKeepsNoneOfItsValuesDoesNotSeemToGrow() {
        List<Long> top = new ArrayList<>(Collections.nCopies(1_000, 1L));
        long note = sizes.added(top);
        long first = sizes.bytes();
        String value = "x".repeat(2_000);
        for (int i = 0; i < 10_000; i++) {
            note = sizes.updated(note, top, value);
            assertThat(sizes.bytes()).isLessThan(4 * first);
        }
    }

    @Test
    void largePartThatElementsShareCountsOnce() {
        byte[] shared = new byte[1 << 20];

        assertThat(footprint.of(new ArrayList<>(Collections.nCopies(1_000, shared))))
                .isBetween(1L << 20, 2L << 20);
    }

    @Test
    void multisetTakesTheRoomOfItsDistinctElements() {
        for (Multiset<String> words : List.of(HashMultiset.<String>create(), TreeMultiset.<String>create())) {
            for (int word = 0; word < 100; word++) {
                words.add("word " + word, 10_000);
            }
            // A multiset keeps the views that it has made, and they refer back to it.
            assertThat(words.entrySet()).hasSameSizeAs(words.elementSet());

            assertThat(footprint.of(words)).isBetween(5_000L, 50_000L);
        }
    }

    @Test
    void linkedCollectionOfALibraryTakesTheRoomOfItsElements() {
        LinkedListMultimap<Integer, byte[]> pages = LinkedListMultimap.create();
        for (int page = 0; page < 5_000; page++) {
            pages.put(0, new byte[2_000]);
        }

        for (int time = 0; time < 2; time++) {
            assertThat(footprint.of(pages.values())).isBetween(10_000_000L, 11_000_000L);
        }
    }

    @Test
    void jodaValueIsMeasuredWithoutTheCalendarThatAllShare() {
        assertThat(footprint.of(new DateTime(0, DateTimeZone.forID("Europe/Paris"))))
                .isEqualTo(32);
    }

    @Test
    void cyclesAndLatticesHaveASize() {
        Link cycle = new Link();
        cycle.next.addAll(Collections.nCopies(20, cycle));
        Link lattice = new Link();
        for (int level = 0; level < 40; level++) {
            Link above = new Link();
            above.next.addAll(List.of(lattice, lattice));
            lattice = above;
        }

        assertThat(footprint.of(cycle)).isBetween(100L, 100_000L);
        assertThat(footprint.of(lattice)).isBetween(1_000L, 100_000L);
    }
}
