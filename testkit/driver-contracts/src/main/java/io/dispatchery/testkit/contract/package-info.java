/** Suites that check a plugin against the numbered rules of its interface. */
@NullMarked
package io.dispatchery.testkit.contract;

import org.jspecify.annotations.NullMarked;
