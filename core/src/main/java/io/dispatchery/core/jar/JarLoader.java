package io.dispatchery.core.jar;

import io.dispatchery.api.DispatcheryException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import org.slf4j.LoggerFactory;

/** A loader of jars and directories that refuses a missing or damaged one, which the JDK's would skip in silence. */
public class JarLoader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    public JarLoader(List<Path> jars, ClassLoader parent) {
        super(jars.stream().map(JarLoader::checkedUrl).toArray(URL[]::new), parent);
    }

    private static URL checkedUrl(Path jar) {
        if (!Files.exists(jar)) {
            throw new DispatcheryException("cannot read the jar " + jar + ": no such file or directory");
        }
        try {
            if (!Files.isDirectory(jar)) {
                new JarFile(jar.toFile()).close();
            }
            return jar.toUri().toURL();
        } catch (IOException e) {
            throw new DispatcheryException("cannot read " + jar + " as a jar: " + e.getMessage(), e);
        }
    }

    @Override
    public void close() {
        try {
            super.close();
        } catch (IOException e) {
            LoggerFactory.getLogger(JarLoader.class).warn("cannot close a jar", e);
        }
    }
}
