package io.dispatchery.core.code;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;

/** One of the driver's jars or directories, as files that an executor can open. Thread-safe. */
sealed interface LocalRoot extends Closeable permits LocalJar, LocalDirectory {
    /** The code source of its classes. */
    URL location() throws IOException;

    /** A URL such as a local loader would give, which libraries may take apart. */
    URL urlOf(String path) throws IOException;

    InputStream open(String path) throws IOException;

    /** Its entry on a class path, once all of it is here. */
    URL whole() throws IOException;
}
