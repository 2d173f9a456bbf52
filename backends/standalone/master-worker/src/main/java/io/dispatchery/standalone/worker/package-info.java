/** The Worker, which starts, watches and cleans up executors. */
@NullMarked
package io.dispatchery.standalone.worker;

import org.jspecify.annotations.NullMarked;
