/** Side inputs. Each executor fetches one once for a stage, and keeps it on the heap or in an indexed file. */
@NullMarked
package io.dispatchery.beam.view;

import org.jspecify.annotations.NullMarked;
