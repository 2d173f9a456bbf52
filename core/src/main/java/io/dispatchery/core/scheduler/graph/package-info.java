/** The stages that exist, what each has published, and how long their outputs are kept. */
@NullMarked
package io.dispatchery.core.scheduler.graph;

import org.jspecify.annotations.NullMarked;
