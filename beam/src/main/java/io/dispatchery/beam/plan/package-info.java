/** From a Beam pipeline to stages, on the driver. */
@NullMarked
package io.dispatchery.beam.plan;

import org.jspecify.annotations.NullMarked;
