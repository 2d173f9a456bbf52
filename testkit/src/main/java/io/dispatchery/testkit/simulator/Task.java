package io.dispatchery.testkit.simulator;

/** One partition of the stage that the program with this number stands for. */
record Task(int program, int partition) {}
