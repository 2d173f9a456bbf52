/** The task kinds whose results go to the driver: a job's last stage, and a node of a task graph. */
@NullMarked
package io.dispatchery.task.result;

import org.jspecify.annotations.NullMarked;
