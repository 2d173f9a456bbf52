package io.dispatchery.tests.hosts;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.executor.ExecutorBackend;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.tests.support.Processes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.slf4j.helpers.BasicMDCAdapter;
import org.slf4j.simple.SimpleServiceProvider;
import org.slf4j.spi.MDCAdapter;

/** The caller's MDC is that of its tasks. The tests' own provider keeps none, so this runs in a JVM with another. */
class MdcTest {
    private static final List<String> OPTIONS = List.of(
            Processes.QUICK_START, "-Dslf4j.provider=" + Keeping.class.getName(), "-Dslf4j.internal.verbosity=WARN");

    public static final class Keeping extends SimpleServiceProvider {
        private final MDCAdapter adapter = new BasicMDCAdapter();

        /** It takes a while, as Logback does, so that an executor's second task comes while the first starts SLF4J. */
        public Keeping() throws InterruptedException {
            Thread.sleep(200);
        }

        @Override
        public MDCAdapter getMDCAdapter() {
            return adapter;
        }
    }

    @Test
    void tasksHaveTheCallersEntriesAndLeaveNoneBehind() throws Exception {
        Process host = new ProcessBuilder(Processes.command(OPTIONS, Host.class))
                .redirectErrorStream(true)
                .start();

        assertThat(new String(host.getInputStream().readAllBytes(), UTF_8).lines())
                .containsExactly(
                        "process [7, 7, 7], then null",
                        "lent [7, 7, 7], then null",
                        "the host's thread has {owner=host}",
                        "off [null, null, null], then left by a task");
    }

    static final class Host {
        private Host() {}

        public static void main(String[] arguments) throws Exception {
            report("process", Processes.builder(1).cores(2).set("executor.java.options", String.join(" ", OPTIONS)));

            ExecutorService thread = Executors.newSingleThreadExecutor();
            thread.submit(() -> MDC.put("owner", "host")).get();
            report("lent", Dispatchery.builder().cores(1).plugin(ExecutorBackend.lending(thread)));
            System.out.println("the host's thread has "
                    + thread.submit(MDC::getCopyOfContextMap).get());
            thread.shutdown();

            report("off", Dispatchery.builder().cores(1).set("interceptors", ""));
        }

        @SuppressWarnings("LockOnNonEnclosingClassLiteral") // SLF4J holds it while it starts.
        private static String requestAfterLogging(long n) {
            synchronized (LoggerFactory.class) {
                LoggerFactory.getLogger(Host.class).debug("task {}", n);
            }
            return MDC.get("request");
        }

        private static void report(String name, Dispatchery.Builder builder) throws Exception {
            try (Dispatchery cluster = builder.start()) {
                MDC.put("request", "7");
                List<String> inTasks = cluster.range(2, 2)
                        .map(n -> requestAfterLogging(n))
                        .repartition(1)
                        .collect();
                // Only the last partition has a record, so a later round finds it.
                inTasks = new ArrayList<>(inTasks);
                inTasks.addAll(cluster.range(4, 4)
                        .filter(n -> n == 3)
                        .map(n -> MDC.get("request"))
                        .takeAsync(1)
                        .get());
                MDC.clear();
                cluster.range(8, 8).foreach(n -> MDC.put("request", "left by a task"));
                System.out.println(name + " " + inTasks + ", then "
                        + cluster.submit(() -> MDC.get("request")).get());
            }
        }
    }
}
