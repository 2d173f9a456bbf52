/** What Beam's primitive transforms do on an executor. */
@NullMarked
package io.dispatchery.beam.step;

import org.jspecify.annotations.NullMarked;
