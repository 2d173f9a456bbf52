/** A task kind whose attempts work together, and that stands between two datasets. */
package io.dispatchery.examples.allreduce;
