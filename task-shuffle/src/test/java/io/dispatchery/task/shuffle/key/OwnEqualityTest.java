package io.dispatchery.task.shuffle.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.task.PermanentFailureException;
import io.dispatchery.task.shuffle.PlainSerializer;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OwnEqualityTest {
    private static final int KEYS = 200;

    private final ContentKeys keys = new ContentKeys(new PlainSerializer());

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HashesItsClass",
                "AsIntelliJWritesIt",
                "AsEclipseWritesIt",
                "WithEqualsBuilder",
                "Normalizes",
                "Base",
                "CallsSuper",
                "AutoValue_Card",
                "StoresItsHash",
                "ComparesItsSteadyHash",
                "HoldsAnything",
                "UnorderedPair"
            })
    void equalKeysHaveOneHashInEveryJvmAndOthersAreSpread(String sample) throws Exception {
        long[] here = hashes(new OtherJvm(), sample, 0);

        assertThat(hashes(new OtherJvm(), sample, 1)).isEqualTo(here);
        assertThat(lowHalves(here)).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({"ParsesLazily, 1", "ComparesInALoop, 3", "OneImplementation, 1"})
    void whatIsNotProvenPlaysNoPartInPlacingAKeyButTellsKeysApartInOneJvm(String sample, int places) throws Exception {
        OtherJvm jvm = new OtherJvm();
        long[] here = hashes(jvm, sample, 0);

        assertThat(lowHalves(hashes(new OtherJvm(), sample, 1))).isEqualTo(lowHalves(here));
        assertThat(new HashSet<>(lowHalves(here))).hasSize(places);
        assertThat(hashes(jvm, sample, 1)).isEqualTo(here).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({"Base, Inherits", "OneImplementation, AnotherImplementation"})
    void equalKeysOfDifferentClassesHaveOneHash(String first, String second) throws Exception {
        OtherJvm jvm = new OtherJvm();

        assertThat(jvm.key(first, 1, 0)).isEqualTo(jvm.key(second, 1, 1));
        assertThat(hashes(jvm, first, 0)).isEqualTo(hashes(jvm, second, 1));
    }

    @Test
    void keysWithNoClassFileMeetInOnePartition() throws Exception {
        long[] here = hashes(new OtherJvm(file -> null), "AsIntelliJWritesIt", 0);
        long[] there = hashes(new OtherJvm(file -> null), "AsIntelliJWritesIt", 1);

        assertThat(here).doesNotHaveDuplicates();
        assertThat(lowHalves(here)).containsOnly((int) there[0]).isEqualTo(lowHalves(there));
    }

    @Test
    void classFileOfAFutureJavaIsRead() throws Exception {
        OtherJvm future = new OtherJvm(file -> {
            file[7] = 120;
            return file;
        });

        assertThat(hashes(future, "AsIntelliJWritesIt", 1)).isEqualTo(hashes(new OtherJvm(), "AsIntelliJWritesIt", 0));
    }

    @Test
    void classFileWithAnUnknownConstantCountsAsMissing() throws Exception {
        OtherJvm future = new OtherJvm(file -> {
            file[10] = 99;
            return file;
        });

        assertThat(lowHalves(hashes(future, "Base", 0)))
                .isEqualTo(lowHalves(hashes(new OtherJvm(file -> null), "Base", 0)));
    }

    @Test
    void storedHashThatMayDifferBetweenJvmsIsRefusedWhereItIsUsed() {
        Object stores = new SampleKeys.StoresItsHash(1, 0);

        assertRefused(new SampleKeys.ComparesItsUnsteadyHash(0, 0), "ComparesItsUnsteadyHash", "holds a", "Suit");
        assertRefused(SampleKeys.IsGivenItsHash.of(1), "IsGivenItsHash", "stores its hashCode");
        assertRefused(new SampleKeys.CachesTheHashOfItsClass(1, 0), "CachesTheHashOfItsClass", "transient");
        assertRefused(new SampleKeys.HoldsAnything(Set.of(stores)), "StoresItsHash", "stores its hashCode");
        assertRefused(new SampleKeys.HoldsAnything(Map.of(stores, 1)), "StoresItsHash", "stores its hashCode");
    }

    @Test
    void storedHashIsRecognizedByItsValueIfThereIsNoClassFile() throws Exception {
        OtherJvm jvm = new OtherJvm(file -> null);

        assertRefused(jvm.key("StoresItsHash", 1, 0), "StoresItsHash", "stores its hashCode", "Suit");
        assertThat(hashes(jvm, "ComparesItsSteadyHash", 0)).doesNotHaveDuplicates();
    }

    @Test
    void subclassThatMayEqualItsSuperclassByOtherPartsIsRefused() {
        assertRefused(new SampleKeys.OverridesAGetter(1, 0), "OverridesAGetter", "superclass");
        assertRefused(new SampleKeys.HidesItsFamily(1), "HidesItsFamily", "superclass");
    }

    @Test
    void rareKeyThatIsNotEqualToItsCopyIsRefused() {
        keys.hash(new SampleKeys.HoldsAnything(null));
        keys.hash(new SampleKeys.HoldsAnything("text"));

        assertRefused(new SampleKeys.HoldsAnything(new int[] {1}), "HoldsAnything", "a copy of it is not equal");
    }

    @Test
    void hashingAKeyDoesNotKeepItsLoaderAlive() throws Exception {
        WeakReference<OtherJvm> loader = usedLoader();
        for (int i = 0; i < 20 && !loader.refersTo(null); i++) {
            System.gc();
        }

        assertThat(loader.get()).isNull();
    }

    private static WeakReference<OtherJvm> usedLoader() throws Exception {
        OtherJvm jvm = new OtherJvm();
        // Java serialization keeps the classes that it has met for as long as there is memory.
        new ContentKeys(new Uncopying()).hash(jvm.key("HoldsAnything", 1, 0));
        return new WeakReference<>(jvm);
    }

    private static long[] hashes(OtherJvm jvm, String sample, int variant) throws Exception {
        ContentKeys content = new ContentKeys(jvm.serializer());
        long[] hashes = new long[KEYS];
        for (int id = 0; id < KEYS; id++) {
            hashes[id] = content.hash(jvm.key(sample, id, variant));
            assertThat(content.equal(jvm.key(sample, id, 0), jvm.key(sample, id, 1)))
                    .isTrue();
        }
        return hashes;
    }

    private static List<Integer> lowHalves(long[] hashes) {
        return Arrays.stream(hashes).mapToObj(hash -> (int) hash).toList();
    }

    private void assertRefused(Object key, String sample, String... reasons) {
        assertThatThrownBy(() -> keys.hash(key))
                .isInstanceOf(PermanentFailureException.class)
                .hasMessageStartingWith(SampleKeys.class.getName() + "$" + sample + " cannot be a key")
                .hasMessageContainingAll(reasons);
    }
}
