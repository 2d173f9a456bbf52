/** An executor backend that gives each attempt a new thread. */
package io.dispatchery.examples.threads;
