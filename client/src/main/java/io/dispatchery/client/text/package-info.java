/** Lines of text: the format of text files, and the parts of it that other formats of lines use. */
@NullMarked
package io.dispatchery.client.text;

import org.jspecify.annotations.NullMarked;
