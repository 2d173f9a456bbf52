package io.dispatchery.backend.yarn;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.client.util.YarnClientUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** A directory that only this user can read, from which the nodes copy an application's files. Thread-safe. */
final class Staging implements AutoCloseable {
    /** An application's id and its cluster's.  */
    private static final Pattern NAME = Pattern.compile("(application_\\d{1,18}_\\d{1,9})-(.+)");

    private final YarnConfiguration configuration;
    private final String cluster;
    private final FileSystem files;
    private final Path directory;

    Staging(YarnConfiguration shared, String chosenParent, ApplicationId application) throws IOException {
        configuration = new YarnConfiguration(shared);
        cluster = clusterId(shared);
        URI chosen = chosenParent.isEmpty() ? null : new Path(chosenParent).toUri();
        URI location = chosen == null || chosen.getScheme() == null ? FileSystem.getDefaultUri(configuration) : chosen;
        // Hadoop's cache would share the instance with the host program, and add a shutdown hook.
        configuration.setBoolean("fs." + location.getScheme() + ".impl.disable.cache", true);
        files = FileSystem.get(location, configuration);
        Path parent = chosen == null ? new Path(files.getHomeDirectory(), ".dispatchery") : new Path(chosen);
        directory = files.makeQualified(new Path(parent, application + "-" + cluster));
    }

    /** Clusters may share a file system, and each says that it does not know the applications of the others. */
    private static String clusterId(YarnConfiguration configuration) {
        String addresses = HadoopConfiguration.resourceManagers(configuration).stream()
                .map(address -> hostOf(address) + ":" + address.getPort())
                .sorted()
                .collect(Collectors.joining(","));
        return UUID.nameUUIDFromBytes(addresses.getBytes(UTF_8)).toString();
    }

    /** A name such as {@code localhost} means another cluster on each machine. */
    private static String hostOf(InetSocketAddress address) {
        InetAddress host = address.getAddress();
        boolean local = host != null && (host.isLoopbackAddress() || host.isAnyLocalAddress());
        return local ? NetUtils.getLocalHostname() : address.getHostString();
    }

    /** The user's tokens, and what a node needs in order to read the directory on a secure cluster. */
    Tokens tokensOf(UserGroupInformation user) throws IOException {
        return new Tokens(user, files, YarnClientUtils.getRmPrincipal(configuration));
    }

    LocalResource add(String name, ClassPathArchive archive) throws IOException {
        FileSystem.mkdirs(files, directory, new FsPermission("700"));
        Path path = new Path(directory, name);
        try (OutputStream out = files.create(path)) {
            archive.writeTo(out);
        }
        FileStatus status = files.getFileStatus(path);
        return LocalResource.newInstance(
                URL.fromPath(path),
                LocalResourceType.ARCHIVE,
                LocalResourceVisibility.APPLICATION,
                status.getLen(),
                status.getModificationTime());
    }

    /** Deletes what drivers that died have left beside this directory. */
    void sweep(Predicate<ApplicationId> hasEnded) {
        try {
            for (FileStatus sibling : files.listStatus(directory.getParent())) {
                Matcher name = NAME.matcher(sibling.getPath().getName());
                if (name.matches()
                        && cluster.equals(name.group(2))
                        && !sibling.getPath().getName().equals(directory.getName())
                        && hasEnded.test(ApplicationId.fromString(name.group(1)))) {
                    deleteIfAllowed(sibling.getPath());
                }
            }
        } catch (IOException e) {
            // Nothing has been staged there yet, or the next application will try again.
        }
    }

    private void deleteIfAllowed(Path sibling) {
        try {
            files.delete(sibling, true);
        } catch (IOException e) {
            // It is another user's, or another driver is deleting it.
        }
    }

    @Override
    public void close() throws IOException {
        try (files) {
            files.delete(directory, true);
        }
    }
}
