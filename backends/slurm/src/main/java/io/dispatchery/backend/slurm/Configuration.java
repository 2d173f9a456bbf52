package io.dispatchery.backend.slurm;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What {@code scontrol show config} prints. */
record Configuration(String text) {
    private static final Pattern CONTROLLER = Pattern.compile("(?m)^SlurmctldHost\\[0] *= *(?:[^(\\s]+\\()?([^)\\s]+)");
    private static final Pattern GPUS = Pattern.compile("(?m)^GresTypes *=.*\\bgpu\\b");

    /** The controller's address, or nothing. */
    String controller() {
        Matcher host = CONTROLLER.matcher(text);
        return host.find() ? host.group(1) : "";
    }

    boolean managesGpus() {
        return GPUS.matcher(text).find();
    }

    boolean keepsAccounts() {
        return text.contains("accounting_storage/slurmdbd");
    }
}
