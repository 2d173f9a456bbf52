package io.dispatchery.api.backend;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;

/**
 * Everything needed to start one executor. Immutable.
 *
 * <p>Options, arguments and environment may hold {@code {{EXECUTOR_ID}}}, {@code {{HOSTNAME}}}, {@code {{CORES}}},
 * {@code {{APP_ID}}} and {@code {{WORKER_URL}}}. A backend calls {@link #fill} where the executor starts.
 */
public final class ExecutorLaunch {
    /** The variable that carries the secret. */
    public static final String SECRET_VARIABLE = "DISPATCHERY_SECRET";

    /** A variable in which a backend may tell an executor where its log can be found. */
    public static final String LOG_VARIABLE = "DISPATCHERY_LOG";

    /**
     * A variable in which a backend may name the file that an executor's standard output and error go to. The executor then
     * keeps that file to the setting {@code executor.log.size}. It must be the executor's own, and opened for appending.
     */
    public static final String LOG_FILE_VARIABLE = "DISPATCHERY_LOG_FILE";

    private final String applicationId;
    private final String executorId;
    private final ExecutorProfile profile;
    private final List<String> javaOptions;
    private final List<String> classPath;
    private final String mainClass;
    private final List<String> arguments;
    private final Map<String, String> environment;
    private final Map<String, String> credentials;
    private final List<String> avoidedNodes;

    private ExecutorLaunch(Builder builder) {
        applicationId = builder.applicationId;
        executorId = builder.executorId;
        profile = builder.profile;
        javaOptions = builder.javaOptions;
        classPath = builder.classPath;
        mainClass = builder.mainClass;
        arguments = builder.arguments;
        environment = builder.environment;
        credentials = builder.credentials;
        avoidedNodes = builder.avoidedNodes;
    }

    /** Core makes launches. This is for tests, and for a host that sends one to another machine in parts. */
    public static Builder builder(String applicationId, String executorId) {
        return new Builder(applicationId, executorId);
    }

    public Builder toBuilder() {
        return builder(applicationId, executorId)
                .profile(profile)
                .javaOptions(javaOptions)
                .classPath(classPath)
                .mainClass(mainClass)
                .arguments(arguments)
                .environment(environment)
                .credentials(credentials)
                .avoidedNodes(avoidedNodes);
    }

    public String applicationId() {
        return applicationId;
    }

    public String executorId() {
        return executorId;
    }

    public int cores() {
        return profile.cores();
    }

    /** The size of the heap. */
    public long memoryBytes() {
        return profile.memoryBytes();
    }

    /** What the executor will offer, and so what to ask of its host. The options and arguments agree with it. */
    public ExecutorProfile profile() {
        return profile;
    }

    /** The options for {@code java}, with the heap and the library path. */
    public List<String> javaOptions() {
        return javaOptions;
    }

    /** The user's extra entries, which go before Dispatchery's own jars. */
    public List<String> classPath() {
        return classPath;
    }

    public String mainClass() {
        return mainClass;
    }

    public List<String> arguments() {
        return arguments;
    }

    /** The variables that the user asked for. */
    public Map<String, String> environment() {
        return environment;
    }

    /** The variables that must stay secret, and so travel by the host's own means. */
    public Map<String, String> credentials() {
        return credentials;
    }

    /**
     * The nodes on which executors have failed to start in the last ten minutes, as the backend {@linkplain
     * SchedulerBackend.Context#placed named} them. Use one only if the host has no other.
     */
    public List<String> avoidedNodes() {
        return avoidedNodes;
    }

    /** This launch with its placeholders filled in. {@code workerUrl} is empty where there is no Worker. */
    public ExecutorLaunch fill(String hostname, String workerUrl) {
        Function<String, String> fill = text -> text.replace("{{EXECUTOR_ID}}", executorId)
                .replace("{{CORES}}", Integer.toString(cores()))
                .replace("{{APP_ID}}", applicationId)
                .replace("{{HOSTNAME}}", hostname)
                .replace("{{WORKER_URL}}", workerUrl);
        Map<String, String> filled = new LinkedHashMap<>();
        environment.forEach((name, value) -> filled.put(name, fill.apply(value)));
        return toBuilder()
                .javaOptions(javaOptions.stream().map(fill).toList())
                .arguments(arguments.stream().map(fill).toList())
                .environment(filled)
                .build();
    }

    /** This launch with an option of the backend's. It goes first, so the user's options win. */
    public ExecutorLaunch withJavaOption(String option) {
        List<String> options = new ArrayList<>(javaOptions);
        options.add(0, option);
        return toBuilder().javaOptions(options).build();
    }

    /**
     * This launch with the executor's files in a directory that is its alone, so that its backend can delete them however
     * it ends. An executor that outlives its driver deletes that directory itself.
     */
    public ExecutorLaunch withHome(String directory) {
        List<String> extended = new ArrayList<>(arguments);
        extended.addAll(List.of("--home", directory));
        return toBuilder().arguments(extended).build();
    }

    /** The command line, given the {@code java} program and {@link SchedulerBackend.Context#executorClassPath}. */
    public List<String> command(String java, List<Path> dispatcheryClassPath) {
        StringJoiner joined = new StringJoiner(File.pathSeparator);
        for (Path entry : dispatcheryClassPath) {
            joined.add(entry.toString());
        }
        return command(java, joined.toString());
    }

    /** The command line, given the {@code java} program and Dispatchery's class path where the executor starts. */
    public List<String> command(String java, String dispatcheryClassPath) {
        List<String> entries = new ArrayList<>(classPath);
        entries.add(dispatcheryClassPath);
        List<String> command = new ArrayList<>();
        command.add(java);
        command.addAll(javaOptions);
        command.addAll(List.of("-cp", String.join(File.pathSeparator, entries), mainClass));
        command.addAll(arguments);
        return command;
    }

    @Override
    public String toString() {
        return "executor " + executorId + " of " + applicationId;
    }

    /** Each method sets the part of that name, and no other. A part that is not set is empty. */
    public static final class Builder {
        private final String applicationId;
        private final String executorId;
        private ExecutorProfile profile = ExecutorProfile.of(1, 0);
        private List<String> javaOptions = List.of();
        private List<String> classPath = List.of();
        private String mainClass = "";
        private List<String> arguments = List.of();
        private Map<String, String> environment = Map.of();
        private Map<String, String> credentials = Map.of();
        private List<String> avoidedNodes = List.of();

        private Builder(String applicationId, String executorId) {
            this.applicationId = applicationId;
            this.executorId = executorId;
        }

        public Builder profile(ExecutorProfile profile) {
            this.profile = profile;
            return this;
        }

        public Builder javaOptions(List<String> javaOptions) {
            this.javaOptions = List.copyOf(javaOptions);
            return this;
        }

        public Builder classPath(List<String> classPath) {
            this.classPath = List.copyOf(classPath);
            return this;
        }

        public Builder mainClass(String mainClass) {
            this.mainClass = mainClass;
            return this;
        }

        public Builder arguments(List<String> arguments) {
            this.arguments = List.copyOf(arguments);
            return this;
        }

        public Builder environment(Map<String, String> environment) {
            this.environment = Collections.unmodifiableMap(new LinkedHashMap<>(environment));
            return this;
        }

        public Builder credentials(Map<String, String> credentials) {
            this.credentials = Collections.unmodifiableMap(new LinkedHashMap<>(credentials));
            return this;
        }

        public Builder avoidedNodes(List<String> avoidedNodes) {
            this.avoidedNodes = List.copyOf(avoidedNodes);
            return this;
        }

        public ExecutorLaunch build() {
            return new ExecutorLaunch(this);
        }
    }
}
