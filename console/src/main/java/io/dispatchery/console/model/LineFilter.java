package io.dispatchery.console.model;

import java.util.OptionalLong;

/** Chooses among printed lines. A part that is empty matches every line. */
public record LineFilter(String text, OptionalLong partition, String executor) {
    boolean matches(Output.Line line) {
        return partition.orElse(line.partition()) == line.partition()
                && (executor.isEmpty() || executor.equals(line.executor()))
                && Text.mentions(line.text(), text);
    }
}
