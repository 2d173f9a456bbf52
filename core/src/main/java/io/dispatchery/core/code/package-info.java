/**
 * Gives each job the classes of its own loader. The driver numbers its class loaders and serves what they have; an
 * executor in another process keeps a mirror of each.
 */
@NullMarked
package io.dispatchery.core.code;

import org.jspecify.annotations.NullMarked;
