/** How the members of a gang find each other: a member's side, the driver's side, and the messages between them. */
@NullMarked
package io.dispatchery.core.gang;

import org.jspecify.annotations.NullMarked;
