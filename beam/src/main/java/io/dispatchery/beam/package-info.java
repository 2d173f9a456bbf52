/** A runner for Apache Beam's batch pipelines. Choose it with {@code --runner=DispatcheryRunner}. */
@NullMarked
package io.dispatchery.beam;

import org.jspecify.annotations.NullMarked;
