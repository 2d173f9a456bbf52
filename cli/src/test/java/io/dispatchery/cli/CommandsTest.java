package io.dispatchery.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandsTest {
    @TempDir
    Path directory;

    private Path file(String text) throws IOException {
        return Files.writeString(Files.createTempFile(directory, "input", ".txt"), text);
    }

    @Test
    void wordsAreSplitAtTheWhiteSpaceOfTheCLocale() throws IOException {
        Path text = file("b a\tb\u000Bb\fA\r\n  a\u00A0a \u001F\n\uD83D\uDE00 \uFFFD a\n");

        assertThat(Outcome.of("run", "wordcount", text).lines())
                .containsExactly("b\t3", "a\t2", "\u001F\t1", "A\t1", "a\u00A0a\t1", "\uFFFD\t1", "\uD83D\uDE00\t1")
                .isEqualTo(Outcome.of("run", "wordcount", "--all", text).lines());
    }

    @Test
    void topTwentyAreTheStartOfAll() throws IOException {
        StringBuilder text = new StringBuilder();
        List<String> expected = new ArrayList<>();
        for (int count = 600; count > 0; count--) {
            text.append(("w" + count + "\n").repeat(count));
            expected.add("w" + count + "\t" + count);
        }
        Path file = file(text.toString());

        assertThat(Outcome.of("run", "wordcount", "--all", "--cores", 3, file).lines())
                .isEqualTo(expected);
        assertThat(Outcome.of("run", "wordcount", "--cores", 3, file).lines()).isEqualTo(expected.subList(0, 20));
    }

    @Test
    void encodingOptionReadsWhatIsOtherwiseRefused() throws IOException {
        Path latin = Files.writeString(directory.resolve("latin.txt"), "caf\u00e9", ISO_8859_1);

        Outcome.of("run", "wordcount", latin).assertRefusedWith("latin.txt", "byte 3", "--encoding");
        assertThat(Outcome.of("run", "wordcount", "--encoding", "latin1", latin).lines())
                .containsExactly("caf\u00e9\t1");
    }

    @Test
    void sortIsByCodePointAndKeepsDuplicates() throws IOException {
        Path output = directory.resolve("sorted");

        assertThat(Outcome.of("run", "sort", file("\uD83D\uDE00\nb\n\uFFFD\n\nB\nb"), output)
                        .lines())
                .isEmpty();

        assertThat(Files.readString(output.resolve("part-00000"))).isEqualTo("\nB\nb\nb\n\uFFFD\n\uD83D\uDE00\n");
    }

    @Test
    void hundredRoundsOfPageRankMatchAPlainLoop() throws IOException {
        int pages = 60;
        Random random = new Random(3);
        List<int[]> links = new ArrayList<>();
        StringBuilder text = new StringBuilder("# source target\n\n");
        for (int i = 0; i < 200; i++) {
            // Pages from 50 up link to nothing, and nothing links to those below 10.
            int[] link = i < 50 ? new int[] {i, i + 10} : new int[] {random.nextInt(50), 10 + random.nextInt(50)};
            links.add(link);
            text.append(link[0]).append('\t').append(link[1]).append('\n');
        }
        double[] expected = plainPageRank(pages, links, 100);

        List<String> lines = Outcome.of("run", "pagerank", "--all", "--iterations", 100, file(text.toString()))
                .lines();

        assertThat(lines).hasSize(pages).allSatisfy(line -> {
            String[] fields = line.split("\t", -1);
            assertThat(Double.parseDouble(fields[1])).isCloseTo(expected[Integer.parseInt(fields[0])], within(1e-11));
        });
    }

    private static double[] plainPageRank(int pages, List<int[]> links, int rounds) {
        int[] degrees = new int[pages];
        links.forEach(link -> degrees[link[0]]++);
        double[] ranks = new double[pages];
        Arrays.fill(ranks, 1.0 / pages);
        for (int round = 0; round < rounds; round++) {
            double stranded = 0;
            for (int page = 0; page < pages; page++) {
                stranded += degrees[page] == 0 ? ranks[page] : 0;
            }
            double[] next = new double[pages];
            Arrays.fill(next, (0.15 + 0.85 * stranded) / pages);
            for (int[] link : links) {
                next[link[1]] += 0.85 * ranks[link[0]] / degrees[link[0]];
            }
            ranks = next;
        }
        return ranks;
    }

    @Test
    void piIsNearPi() {
        String estimate =
                Outcome.of("run", "pi", "--samples", 2_500_000).lines().get(0);

        assertThat(Double.parseDouble(estimate)).isCloseTo(Math.PI, within(0.005));
    }

    @Test
    void optionsOverrideSetWhichOverridesTheConfig() throws IOException {
        Path config = Files.writeString(directory.resolve("config"), "# comment\r\n\r\n backend = filed \r\n", UTF_16);

        Outcome.of("run", "pi", "--config", config).assertRefusedWith("\"filed\"");
        Outcome.of("run", "pi", "--set", "backend=assigned", "--config", config).assertRefusedWith("\"assigned\"");
        Outcome.of("run", "pi", "--backend", "named", "--set", "backend=assigned")
                .assertRefusedWith("\"named\"");
    }

    @Test
    void badByteIsGivenTheRemedyThatFitsItsFile() throws IOException {
        Path latin = Files.writeString(directory.resolve("latin"), "application.name=caf\u00e9\n", ISO_8859_1);

        Outcome input = Outcome.of("run", "sort", latin, directory.resolve("sorted"));
        input.assertRefusedWith("byte 20", "--encoding");
        assertThat(input.messages()).doesNotContain("textFile");

        Outcome config = Outcome.of("run", "pi", "--config", latin);
        config.assertRefusedWith("byte 20", "save it as UTF-8");
        assertThat(config.messages()).doesNotContain("textFile", "--encoding");
    }

    @Test
    void standaloneCommandsTakeADriversConfigButNoUnknownKey() throws IOException {
        Path secret = file("a secret");
        Path config = file("event-log.dir=logs\nprogress=off\nkryo.serializers=\nslurm.partition=short\n");

        Outcome.of("standalone", "status", "--secret-file", secret, "--config", config)
                .assertRefusedWith("no Master is named");
        Outcome.of("standalone", "status", "--secret-file", secret, "--set", "event-log.dri=logs")
                .assertRefusedWith("unknown setting", "event-log.dir");
    }

    @Test
    void configMayBeAPipeWhichCanBeReadOnlyOnce() throws Exception {
        Path pipe = directory.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        Process writer = new ProcessBuilder("sh", "-c", "echo backend=piped > \"$0\"", pipe.toString()).start();
        try {
            // A second reading would wait for another writer, and no interrupt ends that.
            assertTimeoutPreemptively(Duration.ofSeconds(30), () -> Outcome.of("run", "pi", "--config", pipe))
                    .assertRefusedWith("\"piped\"");
        } finally {
            writer.destroyForcibly();
        }
    }

    @Test
    void valuesInAConfigMayHaveQuotesAndComments() throws IOException {
        Map<String, String> settings = new HashMap<>();

        Assignments.putFile(
                file("a = 1  # checked\nb=\u00A0\"x # y\" # why\nc='\"q r\"'\nd=x#y=\\z\ne= # none\nf=\"g\" \"h\""),
                settings);

        assertThat(settings)
                .isEqualTo(Map.of("a", "1", "b", "x # y", "c", "\"q r\"", "d", "x#y=\\z", "e", "", "f", "\"g\" \"h\""));
    }

    @Test
    void edgesMayBeWrittenAsSpreadsheetsWriteThem() throws IOException {
        Path edges = file("New York, NY\ta\n\"a\",\"b\"\nb; New York, NY\n,,\nb  a \n");

        assertThat(Outcome.of("run", "pagerank", "--iterations", 1, edges).lines())
                .map(line -> line.substring(0, line.indexOf('\t')))
                .containsExactly("a", "b", "New York, NY");
        Outcome.of("run", "pagerank", file("Source,Target\na,b\n")).assertRefusedWith("header", "#");
        Outcome.of("run", "pagerank", file("Link report\t\na\tb\n")).assertRefusedWith("Link report", "#");
    }

    @Test
    void quotedPageNameMayHoldAnySeparator() throws IOException {
        Path edges = file("""
                "a;b","c"
                "d, e" "f g"
                "h ""i"", j",k
                5" disk;3" disk
                """);

        assertThat(Outcome.of("run", "pagerank", "--iterations", 1, edges).lines())
                .map(line -> line.substring(0, line.indexOf('\t')))
                .containsExactlyInAnyOrder("a;b", "c", "d, e", "f g", "h \"i\", j", "k", "5\" disk", "3\" disk");
        Outcome.of("run", "pagerank", file("\"a,b\"\n")).assertRefusedWith("is not two page names");
    }

    @Test
    void pageNameMayStartWithAQuotedWord() throws IOException {
        Path edges = file("\"Weird Al\" Yankovic\t\"a\"\n\"Heroes\"_(album) \"12\n");

        assertThat(Outcome.of("run", "pagerank", "--iterations", 1, edges).lines())
                .map(line -> line.substring(0, line.indexOf('\t')))
                .containsExactlyInAnyOrder("\"Weird Al\" Yankovic", "a", "\"Heroes\"_(album)", "\"12");
    }

    @Test
    void badInputGetsOneClearLine() throws IOException {
        Path text = file("one two three\n");

        Outcome.of("run", "wordcount", directory.resolve("absent")).assertRefusedWith("absent: no such file");
        Outcome.of("run", "wordcount").assertRefusedWith("FILE", "--help");
        Outcome.of("run", "wordcont").assertRefusedWith("wordcount");
        Outcome.of("run", "wordcount", "--encoding", "klingon", text).assertRefusedWith("klingon", "UTF-8");
        Outcome.of("run", "pi", "--backend", "cloud").assertRefusedWith("cloud", "local", "process");
        Outcome.of("run", "pi", "--set", "executor.memroy=1g").assertRefusedWith("executor.memory");
        Outcome.of("run", "pi", "--set", "nonsense").assertRefusedWith("KEY=VALUE");
        Outcome.of("run", "pi", "--memory", "lots").assertRefusedWith("lots", "executor.memory");
        Outcome.of("run", "pi", "--samples", 0).assertRefusedWith("--samples");
        Outcome.of("run", "pi", "--config", text).assertRefusedWith("line 1 of " + text);
        Outcome.of("run", "pi", "--config", directory).assertRefusedWith("cannot read " + directory);
        Outcome.of("run", "pi", "--plugins", text).assertRefusedWith("--plugins");
        Outcome.of("run", "pagerank", text).assertRefusedWith("one two three", text.toString());
        Outcome.of("run", "sort", text, directory).assertRefusedWith("is not empty");
        Outcome.of("submit", "--class", "Any", text).assertRefusedWith("as a jar");
    }

    @Test
    void resultsThatCannotBeWrittenAreAFailure() {
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        OutputStream full = new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                throw new IOException("No space left on device");
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                write(0);
            }
        };

        assertThat(Main.run(full, messages, "classpath")).isOne();
        assertThat(messages.toString(UTF_8)).contains("cannot write the results: No space left");
    }

    @Test
    void helpAndListsGoToStandardOutput() {
        assertThat(Outcome.of("--help").lines()).anyMatch(line -> line.contains("submit"));
        assertThat(Outcome.of("run", "sort", "--help").lines()).anyMatch(line -> line.contains("--backend"));
        assertThat(Outcome.of("plugins").lines()).anyMatch(line -> line.matches(".* netty +\\S.*transport-netty.*"));
    }
}
