/** Gets and sets the fields that travel, also in classes that are closed to reflection, such as the JDK's. */
@NullMarked
package io.dispatchery.core.serializer.field;

import org.jspecify.annotations.NullMarked;
