package io.dispatchery.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.dispatchery.api.transport.Transport;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.opentest4j.TestAbortedException;

class TransportContractTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void flawBreaksItsRule(FlawedTransport.Flaw flaw) throws Exception {
        assumeFalse(flaw == FlawedTransport.Flaw.WAITS_FOR_THE_GREETING && OS.WINDOWS.isCurrentOs());
        List<Throwable> failures = failures(flaw, flaw.rule, Duration.ofMillis(300));
        // On a busy machine, a wait may run out before the one that the flaw makes endless.
        for (long millis = 600; millis < 30_000 && !failures.toString().contains(flaw.complaint); millis *= 2) {
            failures = failures(flaw, flaw.rule, Duration.ofMillis(millis));
        }
        assertThat(failures).isNotEmpty().asString().contains(flaw.complaint);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10})
    void transportWithNoFlawPasses(int rule) throws Exception {
        assertThat(failures(FlawedTransport.Flaw.NONE, rule, Duration.ofSeconds(30)))
                .isEmpty();
    }

    private List<Throwable> failures(FlawedTransport.Flaw flaw, int rule, Duration patience) throws Exception {
        List<Throwable> failures = new ArrayList<>();
        for (Method test : AnnotationSupport.findAnnotatedMethods(
                TransportContract.class, Rule.class, HierarchyTraversalMode.TOP_DOWN)) {
            Rule checked = test.getAnnotation(Rule.class);
            if (checked.value() != rule || !test.getName().startsWith(flaw.test)) {
                continue;
            }
            try (FlawedTransport flawed = new FlawedTransport(flaw)) {
                TransportContract suite = new TransportContract() {
                    @Override
                    protected Transport.Provider provider() {
                        return flawed;
                    }

                    @Override
                    protected Duration patience() {
                        return patience;
                    }

                    @Override
                    protected Duration promptness() {
                        return patience;
                    }

                    @Override
                    protected boolean crossesProcesses() {
                        return flaw.needsSockets();
                    }
                };
                suite.listen(Files.createTempDirectory(directory, ""));
                test.invoke(suite);
            } catch (InvocationTargetException e) {
                if (!(e.getCause() instanceof TestAbortedException)) {
                    failures.add(e.getCause());
                }
            }
        }
        return failures;
    }
}
