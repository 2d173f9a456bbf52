package io.dispatchery.core.serializer;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.serializer.Serializer;
import io.dispatchery.api.task.PermanentFailureException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputFilter.Config;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BinaryOperator;
import org.junit.jupiter.api.Test;

/** A JVM's filter can be set only once, so each of these runs in a JVM of its own. */
class SerialFilterTest {
    private static final String OWN = Samples.class.getName();

    /** Sends each sample, and prints its name with the error, or with "arrives". */
    static final class Program {
        public static void main(String[] arguments) {
            Map<String, Object> samples = new LinkedHashMap<>();
            samples.put("record", List.of(new Samples.Plain("a", 1)));
            samples.put("fields", new Samples.Link());
            samples.put("hooks", new AtomicReference<>(new Samples.Hooked()));
            samples.put("externalizable", new Samples.External());
            samples.put("resolved", new Samples.Proxied(1));
            samples.put("named", new Samples.Box(1));
            samples.put("enum", Samples.Operation.PLUS);
            samples.put("array", new Samples.Point[0]);
            samples.put("class", Samples.Point.class);
            samples.put("lambda", new Samples.Outer(1).adder());
            samples.put("registered", new RegistrationTest.Worker("w", 1));
            samples.put("kryo", LocalDate.EPOCH);
            samples.put("bytes", new byte[100]);
            samples.put("list", new ArrayList<>(Collections.nCopies(100, 1)));
            samples.put("deque", new ArrayDeque<>(Collections.nCopies(100, 1)));
            samples.put("chain", UserValues.chain(10));
            Serializer serializer = Serializers.with(
                    Map.of(RegistrationTest.Worker.class.getName(), RegistrationTest.WorkerSerializer.class.getName()));
            samples.forEach((name, value) -> {
                byte[] bytes = serializer.serialize(value);
                try {
                    serializer.deserialize(bytes);
                    System.out.println("sample " + name + "=arrives");
                } catch (PermanentFailureException e) {
                    System.out.println("sample " + name + "=" + e.getMessage());
                }
            });
        }
    }

    /** It goes by nothing that the JVM-wide filter says. */
    public static final class NoDates implements BinaryOperator<ObjectInputFilter> {
        @Override
        public ObjectInputFilter apply(ObjectInputFilter current, ObjectInputFilter requested) {
            ObjectInputFilter noDates = Config.createFilter("!java.time.*");
            return requested == null ? noDates : ObjectInputFilter.merge(noDates, requested);
        }
    }

    private static Map<String, String> refusedWith(String option) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(
                        java,
                        option,
                        "-Dkryo.unsafe=false",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Program.class.getName())
                .redirectErrorStream(true)
                .start();
        List<String> lines = process.inputReader().lines().toList();
        assertThat(process.waitFor()).as("%s", lines).isZero();
        assertThat(lines).hasSize(16).allMatch(line -> line.startsWith("sample "));
        Map<String, String> refused = new HashMap<>();
        for (String line : lines) {
            String[] outcome = line.substring("sample ".length()).split("=", 2);
            if (!outcome[1].equals("arrives")) {
                refused.put(outcome[0], outcome[1]);
            }
        }
        return refused;
    }

    @Test
    void rejectedClassIsMadeOnNoPath() throws Exception {
        Map<String, String> refused = refusedWith("-Djdk.serialFilter=java.base/*;!*");
        assertThat(refused)
                .containsOnlyKeys(
                        "record",
                        "fields",
                        "hooks",
                        "externalizable",
                        "resolved",
                        "named",
                        "enum",
                        "array",
                        "class",
                        "lambda",
                        "registered",
                        "chain");
        assertThat(refused.get("record")).contains(OWN + "$Plain", "\"java.base/*;!*\"", "jdk.serialFilter");
    }

    @Test
    void allowListNeedsOnlyTheJdkAndTheProgram() throws Exception {
        assertThat(refusedWith(
                        "-Djdk.serialFilter=java.base/*;" + OWN + "*;" + RegistrationTest.class.getName() + "*;!*"))
                .isEmpty();
    }

    @Test
    void limitsHold() throws Exception {
        assertThat(refusedWith("-Djdk.serialFilter=maxarray=50;maxdepth=5"))
                .containsOnlyKeys("bytes", "list", "deque", "chain");
    }

    @Test
    void filterFactoryIsAsked() throws Exception {
        assertThat(refusedWith("-Djdk.serialFilterFactory=" + NoDates.class.getName()))
                .containsOnlyKeys("kryo");
    }
}
