package io.dispatchery.tests.kinds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dispatchery.api.job.JobSpec;
import io.dispatchery.api.job.Needs;
import io.dispatchery.api.job.Stage;
import io.dispatchery.api.rpc.MessageCodec;
import io.dispatchery.api.rpc.RpcCall;
import io.dispatchery.api.rpc.RpcEndpoint;
import io.dispatchery.api.task.Task;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.tests.support.Await;
import io.dispatchery.tests.support.Processes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A task kind gets the endpoints and JVM options that it declares, with no setting. */
class DeclarationsTest {
    private static final Stage PAIR = Stage.of("greeting", new byte[0], 2).withNeeds(Needs.ONE_CORE.asGang());

    /** Asks the other member's executor for a system property. */
    public static final class Greeting implements Task.Provider {
        @Override
        public String name() {
            return "greeting";
        }

        @Override
        public List<String> endpoints() {
            return List.of("property");
        }

        @Override
        public List<String> javaOptions() {
            return List.of("-Dgreeting=it's \"a\" \\day", "--add-opens=java.base/java.nio=ALL-UNNAMED");
        }

        @Override
        public Task prepare(byte[] payload, Task.Context host) {
            return context -> context.gang()
                    .executor(1 - context.partition())
                    .endpoint("property", MessageCodec.text())
                    .ask("greeting", Await.PATIENCE)
                    .get()
                    .getBytes(UTF_8);
        }
    }

    public static final class Property implements RpcEndpoint.Provider, RpcEndpoint<String> {
        @Override
        public String name() {
            return "property";
        }

        @Override
        public Side side() {
            return Side.EXECUTOR;
        }

        @Override
        public RpcEndpoint<?> create(RpcEndpoint.Context context) {
            return this;
        }

        @Override
        public MessageCodec<String> codec() {
            return MessageCodec.text();
        }

        @Override
        public void receiveAndReply(String key, RpcCall<String> call) {
            call.reply(System.getProperty(key));
        }
    }

    @TempDir
    Path plugin;

    @BeforeEach
    void listProviders() throws IOException {
        Path services = Files.createDirectories(plugin.resolve("META-INF/services"));
        Files.writeString(services.resolve(Task.Provider.class.getName()), Greeting.class.getName());
        Files.writeString(services.resolve(RpcEndpoint.Provider.class.getName()), Property.class.getName());
    }

    @Test
    void executorProcessesStartWithThem() throws Exception {
        try (Dispatchery cluster = Processes.builder(2).jars(plugin).start()) {
            assertThat(cluster.driver().submit(JobSpec.of(PAIR)).get().results())
                    .extracting(bytes -> new String(bytes, UTF_8))
                    .containsExactly("it's \"a\" \\day", "it's \"a\" \\day");
        }
    }

    @Test
    void jvmThatLacksTheOptionsRefusesThatKindAlone() throws Exception {
        try (Dispatchery cluster = Dispatchery.builder().cores(2).jars(plugin).start()) {
            assertThatThrownBy(cluster.driver().submit(JobSpec.of(PAIR))::get)
                    .hasMessageContainingAll("\"greeting\" needs the JVM options", "--add-opens=java.base/java.nio");
            assertThat(cluster.submit(() -> 7).get()).isEqualTo(7);
        }
    }
}
