package io.dispatchery.backend.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.DispatcheryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds, in what the user tells {@code sbatch}, the choices that the backend must fit in with. */
record UserOptions(List<String> words, Map<String, String> environment) {
    /** Slurm refuses {@code --mem} beside these. Their variables are defaults, which {@link Commands} withholds. */
    boolean choosesMemory() {
        return words.stream().anyMatch(word -> word.startsWith("--mem-per-"));
    }

    /** The clusters to submit to, or nothing. */
    String clusters() {
        return value("--clusters?", "-M", environment.getOrDefault("SBATCH_CLUSTERS", variable("SLURM_CLUSTERS")));
    }

    /** The account that the jobs run under, or nothing for the caller's. */
    String user() {
        return value("--uid", "--uid", "");
    }

    /** The nodes to keep off, as a list, or nothing. Slurm takes a value with a slash for a file of names. */
    String excludedNodes() {
        String nodes = value("--exclude?", "-x", variable("SBATCH_EXCLUDE"));
        if (!nodes.contains("/")) {
            return nodes;
        }
        try {
            String names = new String(Files.readAllBytes(Path.of(nodes)), UTF_8);
            return names.replaceAll("#.*", "").strip().replaceAll("[\\s,]+", ",");
        } catch (IOException e) {
            throw new DispatcheryException("cannot read the nodes to exclude (" + e + "); check slurm.options", e);
        }
    }

    private String variable(String name) {
        return environment.getOrDefault(name, "");
    }

    /** The last value wins. It is in the option's word, or in the next. */
    private String value(String longName, String shortName, String otherwise) {
        Pattern joined = Pattern.compile("(?:" + longName + "=|" + shortName + ")(.*)");
        String value = otherwise;
        for (int i = 0; i < words.size(); i++) {
            Matcher option = joined.matcher(words.get(i));
            if (words.get(i).matches(longName + "|" + shortName) && i + 1 < words.size()) {
                value = words.get(i + 1);
            } else if (option.matches()) {
                value = option.group(1);
            }
        }
        return value;
    }
}
