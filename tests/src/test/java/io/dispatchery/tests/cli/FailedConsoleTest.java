package io.dispatchery.tests.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.backend.launch.LaunchScript;
import io.dispatchery.client.Dispatchery;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What a command with {@code --console} leaves its user after a failure. */
class FailedConsoleTest {
    @TempDir
    Path directory;

    /** Its first cluster succeeds, and its second fails. */
    public static final class Throwing {
        public static void main(String[] args) {
            try (Dispatchery cluster = Dispatchery.builder().start()) {
                cluster.range(1, 1).foreach(n -> System.out.println("printed by a task"));
            }
            System.out.println("printed by the program");
            try (Dispatchery cluster = Dispatchery.builder().start()) {
                cluster.range(1, 1).foreach(n -> {
                    System.out.println("last words");
                    throw new IllegalStateException("bad record");
                });
            }
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void atATerminalTheConsoleShowsTheFailureUntilAKeyIsPressed() throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        String submit = Program.command(
                        List.of("-Ddispatchery.terminal=true"),
                        "submit",
                        "--console",
                        "--set",
                        "console.port=" + port,
                        "--class",
                        Throwing.class.getName(),
                        directory)
                .stream()
                .map(LaunchScript::quote)
                .collect(joining(" "));
        Path script = Files.writeString(
                directory.resolve("run.sh"),
                "before=$(stty -g)\n" + submit
                        + "\necho status $?\n[ $before = $(stty -g) ] && echo terminal restored\n");
        try (Program terminal = new Program(directory, List.of("script", "-qec", "sh " + script, "/dev/null"))) {
            String shown = terminal.awaitResult("until you press a key");
            String console = shown.replaceAll("(?s).*stays open at (\\S+).*", "$1");

            assertThat(shown).containsSubsequence("bad record", "stays open at");
            assertThat(fetch(console + "api/application")).contains("\"status\":\"ENDED\"");
            assertThat(fetch(console + "api/jobs")).contains("FAILED");

            terminal.type('x');
            assertThat(terminal.results()).endsWith("status 1", "terminal restored");
        }
    }

    @Test
    void elsewhereTheCommandEndsAndSaysHowToSeeTheRun() throws Exception {
        try (Program submit =
                Program.start(directory, "submit", "--console", "--class", Throwing.class.getName(), directory)) {
            assertThat(submit.status()).isOne();
            assertThat(submit.awaitResult("\n")).isEqualTo("printed by the program\n");
            assertThat(submit.messages())
                    .containsOnlyOnce("printed by a task")
                    .contains("\n    last words\n")
                    .containsPattern("(?m)^\\[job 0, stage \\d+, partition 0] printed by a task$")
                    .endsWith("add `--event-log FILE`, and then use `dispatchery history FILE`\n");
        }
    }

    @Test
    void builtInJobWithNoKeyboardNamesItsEventLog() throws Exception {
        Path log = directory.resolve("run.jsonl");
        Path text = Files.write(directory.resolve("text"), new byte[] {'a', (byte) 0xFF});
        List<String> command = Program.command(
                List.of("-Ddispatchery.terminal=true"), "run", "wordcount", "--console", "--event-log", log, text);
        try (Program run = new Program(directory, command)) {
            assertThat(run.status()).isOne();
            assertThat(run.messages()).endsWith("use `dispatchery history " + log + "`\n");
        }
    }

    private static String fetch(String address) throws IOException {
        try (InputStream in = URI.create(address).toURL().openStream()) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
