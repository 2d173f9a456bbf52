/**
 * What tasks print, on its way to the driver. {@code StandardStreams} hands it to the attempt's {@code AttemptOutput},
 * {@code OutputSender} sends the lines at a bounded rate, and {@code OutputEndpoint} publishes and prints them.
 * {@code LogFile} caps the copy that an executor process keeps.
 */
@NullMarked
package io.dispatchery.core.output;

import org.jspecify.annotations.NullMarked;
