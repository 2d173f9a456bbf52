package io.dispatchery.beam.task;

import java.io.Serializable;

/** Records that go from some stages to others. Each writer has this many segments of its output for them. */
public record Exchange(int id, int segments) implements Serializable {}
