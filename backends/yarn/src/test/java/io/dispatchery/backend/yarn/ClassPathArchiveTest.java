package io.dispatchery.backend.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassPathArchiveTest {
    private static final String CORE = "io/dispatchery/core/Main.class";
    private static final String TRANSPORTS = "META-INF/services/io.dispatchery.api.transport.Transport$Provider";

    @TempDir
    Path home;

    @Test
    void onlyWhatAnExecutorStartsWithGoes() throws IOException {
        write(".ssh/id_rsa", "key");
        write("shop/Main.class", "shop/Main");
        assertThat(shipped(
                        home,
                        write("payroll.csv", "salaries"),
                        jar("shop.jar", "", "shop/Order.class"),
                        jar("core.jar", "", CORE),
                        jar("parquet.jar", "", "io/dispatchery/format/parquet/Parquet.class"),
                        jar("netty.jar", "", "io/dispatchery/transport/netty/Netty.class", TRANSPORTS),
                        home.resolve("missing.jar"),
                        jar("slf4j.jar", "", "org/slf4j/LoggerFactory.class")))
                .containsExactly("0-core.jar", "1-netty.jar", "2-slf4j.jar");
    }

    @Test
    void manifestsAreFollowedInTheOrderOfAJvm() throws IOException {
        write(".ssh/id_rsa", "key");
        jar("my lib/core+1.jar", "../program.jar api.jar", CORE);
        jar("my lib/api.jar", "", "io/dispatchery/api/Task.class");
        Path netty = jar("netty.jar", "", "io/dispatchery/transport/netty/Netty.class");
        assertThat(shipped(jar("program.jar", ". my%20lib/core+1.jar missing.jar " + netty.toUri())))
                .containsExactly("0-core+1.jar", "1-api.jar", "2-netty.jar");
    }

    @Test
    void providerOfAnotherMakerBringsAllJarsButHadoops() throws IOException {
        write("logback.xml", "password");
        for (String list : List.of(TRANSPORTS, "META-INF/services/org.slf4j.spi.SLF4JServiceProvider")) {
            assertThat(shipped(
                            home,
                            jar("core.jar", "", CORE),
                            jar("provider.jar", "", list),
                            jar("hadoop-client-api-3.jar", "", "org/apache/hadoop/Path.class"),
                            jar("library.jar", "", "library/Part.class")))
                    .containsExactly("0-core.jar", "1-provider.jar", "2-library.jar");
        }
    }

    @Test
    void neededDirectoryGivesOnlyItsCode() throws IOException {
        write("me/" + TRANSPORTS, "pigeon.Provider");
        write("me/pigeon/Provider.class", "pigeon/Provider");
        write("me/pigeon/notes.txt", "pigeon/notes.txt");
        write("me/.ssh/id_rsa", "key");
        write("me/other/target/classes/Payroll.class", "Payroll");
        Files.createSymbolicLink(home.resolve("me/META-INF/services/link"), home.resolve("me/.ssh/id_rsa"));
        assertThat(shipped(home.resolve("me/.")))
                .containsExactlyInAnyOrder("0-me/" + TRANSPORTS, "0-me/pigeon/Provider.class");
        assertThat(ClassPathArchive.of(List.of(home.resolve("me"), jar("z.jar", "")))
                        .classPathIn("d"))
                .isEqualTo("d/0-me:d/1-z.jar");
    }

    private List<String> shipped(Path... classPath) throws IOException {
        Path file = home.resolve("all.zip");
        ClassPathArchive.of(List.of(classPath)).writeTo(Files.newOutputStream(file));
        try (ZipFile zip = new ZipFile(file.toFile())) {
            return zip.stream().map(ZipEntry::getName).toList();
        }
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(home.resolve(name).getParent());
        return Files.writeString(home.resolve(name), text, UTF_8);
    }

    private Path jar(String name, String classPath, String... entries) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, classPath);
        Path file = write(name, "");
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(file), manifest)) {
            for (String entry : entries) {
                jar.putNextEntry(new ZipEntry(entry));
            }
        }
        return file;
    }
}
