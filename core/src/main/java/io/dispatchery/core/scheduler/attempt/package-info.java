/** The attempts that executors hold: launching, killing and retiring them, and telling executors what they need. */
@NullMarked
package io.dispatchery.core.scheduler.attempt;

import org.jspecify.annotations.NullMarked;
