package io.dispatchery.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.cli.terminal.Shutdown;
import io.dispatchery.cli.terminal.TerminalProvider;
import io.dispatchery.console.web.ConsoleProvider;
import io.dispatchery.core.jar.CommonPoolThreads;
import io.dispatchery.core.output.StandardStreams;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The dispatchery command. Results go to standard output, and all else to standard error. */
@Command(
        name = "dispatchery",
        description = "Runs jobs on a driver and its executors.",
        versionProvider = Main.Version.class,
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            RunCommand.class,
            SubmitCommand.class,
            HistoryCommand.class,
            ExecutorCommand.class,
            MasterCommand.class,
            WorkerCommand.class,
            StandaloneCommand.class,
            PluginsCommand.class,
            SettingsCommand.class,
            ClasspathCommand.class
        })
public final class Main {
    /** What a shell reports for a program that wrote to a closed pipe. */
    private static final int BROKEN_PIPE = 141;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    private final OutputStream results;
    private @Nullable ConsoleAfterFailure console;

    private Main(OutputStream results) {
        this.results = results;
    }

    public static void main(String[] arguments) {
        // Kryo would print a warning on Java 25.
        System.setProperty("kryo.unsafe", "false");
        CommonPoolThreads.install();
        TerminalProvider.protectBars();
        StandardStreams.takeOver();
        int status = run(new FileOutputStream(FileDescriptor.out), System.err, arguments);
        // After a success, threads that a submitted program started may go on.
        if (status != ExitCode.OK && !Shutdown.isUnderWay()) {
            System.exit(status);
        }
    }

    /** Runs one command and returns its exit status. */
    public static int run(OutputStream results, OutputStream messages, String... arguments) {
        Main main = new Main(results);
        CommandLine line = new CommandLine(main)
                .setOut(new PrintWriter(new OutputStreamWriter(results, UTF_8), true))
                .setErr(new PrintWriter(new OutputStreamWriter(messages, UTF_8), true))
                .setExpandAtFiles(false)
                .registerConverter(Charset.class, Main::charset)
                .setParameterExceptionHandler((problem, ignored) -> misuse(problem))
                .setExecutionExceptionHandler((problem, command, parsed) -> failure(problem, command.getErr()));
        line.getSubcommands().forEach((name, command) -> command.setStopAtPositional(name.equals("submit")));
        int status = line.execute(arguments);
        if (main.console != null) {
            main.console.end(status != ExitCode.OK && status != BROKEN_PIPE && !Shutdown.isUnderWay(), line.getErr());
        }
        return status;
    }

    /** Keeps the console that these settings ask for until the command has reported its failure, if it has one. */
    static void keepConsole(CommandSpec command, Map<String, String> settings) {
        if (settings.containsKey(ConsoleProvider.ENABLED.key())) {
            ((Main) command.root().userObject()).console = new ConsoleAfterFailure(settings);
        }
    }

    /** Where a command writes its results. Close it to flush them. */
    static ResultStream results(CommandSpec command) {
        return new ResultStream(((Main) command.root().userObject()).results);
    }

    private static Charset charset(String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(
                    "no encoding is named \"" + name + "\"; try UTF-8, UTF-16LE, ISO-8859-1 or windows-1252");
        }
    }

    private static int misuse(ParameterException problem) {
        CommandLine command = problem.getCommandLine();
        if (!command.getSubcommands().isEmpty() && !(problem instanceof UnmatchedArgumentException)) {
            command.usage(command.getErr());
            return ExitCode.USAGE;
        }
        List<String> similar =
                problem instanceof UnmatchedArgumentException unmatched ? unmatched.getSuggestions() : List.of();
        String hint = similar.isEmpty() ? "" : " (did you mean " + similar.get(0) + "?)";
        command.getErr()
                .println("dispatchery: " + problem.getMessage() + hint + "; see `"
                        + command.getCommandSpec().qualifiedName() + " --help`");
        return ExitCode.USAGE;
    }

    private static int failure(Exception problem, PrintWriter messages) throws Exception {
        if (Shutdown.isUnderWay()) {
            return ExitCode.SOFTWARE;
        } else if (problem instanceof ResultStream.ReaderLeft) {
            return BROKEN_PIPE;
        } else if (problem instanceof DispatcheryException) {
            messages.println("dispatchery: " + problem.getMessage());
            return ExitCode.SOFTWARE;
        }
        // Anything else is a fault of this program, and its stack trace is wanted.
        throw problem;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"dispatchery " + (version == null ? "(not packaged)" : version)};
        }
    }
}
