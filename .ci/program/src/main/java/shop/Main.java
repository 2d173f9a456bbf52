package shop;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.metrics.Metric;
import io.dispatchery.client.Dispatchery;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;

/**
 * Runs every check, and prints those that fail. Its arguments are the backend, the number of executors, and a directory
 * that the executors can see, where it leaves the driver's address.
 */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws Exception {
        int executors = Integer.parseInt(args[1]);
        Path directory = Path.of(args[2]);
        LongAdder spilled = new LongAdder();
        Listener spills = event -> {
            if (event instanceof Event.AttemptEnded attempt) {
                spilled.add(attempt.metrics().get(Metric.SPILLED_BYTES));
            }
        };
        Checks checks;
        try (Dispatchery cluster = Dispatchery.builder()
                .backend(args[0])
                .executors(executors)
                .cores(1)
                .set("memory.managed", "1m")
                .plugin(Listener.named("spills", spills))
                .start()) {
            Path draft = Files.writeString(
                    directory.resolve("draft"),
                    cluster.driver().rpc().address().map(Object::toString).orElse(""));
            Files.move(draft, directory.resolve("address"));
            cluster.awaitExecutors(executors, Duration.ofSeconds(40));

            checks = new Checks(cluster, executors, directory);
            Keys.check(checks);
            Libraries.check(checks);
            Defaults.check(checks);
        }
        checks.expect("whether tasks have spilled", true, () -> spilled.sum() > 0);
        if (!checks.failures().isEmpty()) {
            checks.failures().forEach(System.out::println);
            System.exit(1);
        }
        System.out.println("all answers are right");
    }
}
