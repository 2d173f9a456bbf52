/** The interceptor that carries SLF4J's logging context from a job's caller to its tasks. */
@NullMarked
package io.dispatchery.core.mdc;

import org.jspecify.annotations.NullMarked;
