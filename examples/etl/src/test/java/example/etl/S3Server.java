package example.etl;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** S3Proxy in a JVM of its own, on loopback, with its objects in memory. */
final class S3Server implements AutoCloseable {
    private static final Pattern LISTENING = Pattern.compile("Started .*127\\.0\\.0\\.1:(\\d+)");

    private final Process process;
    private final int port;

    S3Server(Path directory) throws Exception {
        assertEquals("true", System.getenv("AWS_EC2_METADATA_DISABLED"), "run the tests with Maven, which sets up the SDK");
        Path properties = Files.write(directory.resolve("s3proxy.properties"), List.of(
                "s3proxy.endpoint=http://127.0.0.1:0",
                "s3proxy.authorization=aws-v2-or-v4",
                "s3proxy.identity=" + System.getenv("AWS_ACCESS_KEY_ID"),
                "s3proxy.credential=" + System.getenv("AWS_SECRET_ACCESS_KEY"),
                "s3proxy.ignore-unknown-headers=true",
                "jclouds.provider=transient"));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        process = new ProcessBuilder(java, "-jar", System.getProperty("s3proxy.jar"), "--properties", properties.toString())
                .redirectErrorStream(true)
                .start();
        CompletableFuture<Integer> listening = new CompletableFuture<>();
        Thread log = new Thread(() -> {
            StringBuilder all = new StringBuilder();
            process.inputReader().lines().forEach(line -> {
                Matcher found = LISTENING.matcher(line);
                if (found.find()) {
                    listening.complete(Integer.valueOf(found.group(1)));
                } else if (!listening.isDone()) {
                    all.append(line).append('\n');
                }
            });
            listening.completeExceptionally(new IllegalStateException("the server ended:\n" + all));
        });
        log.setDaemon(true);
        log.start();
        try {
            port = listening.get(1, TimeUnit.MINUTES);
        } catch (Exception e) {
            process.destroyForcibly();
            throw e;
        }
    }

    /** The URI of a new bucket. The scheme s3x puts the endpoint in every path, so no executor can go elsewhere. */
    URI newBucket(String name) throws IOException {
        URI bucket = URI.create("s3x://127.0.0.1:" + port + "/" + name + "/");
        FileSystems.newFileSystem(bucket, Map.of());
        return bucket;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
