package io.dispatchery.backend.process;

import io.dispatchery.api.backend.ExecutorLaunch;
import java.io.File;
import java.util.regex.Pattern;

/** The class-data archive that the {@code dispatchery} command keeps for this JVM's Java and class path. */
final class ClassArchive {
    private static final String PROPERTY = "dispatchery.class.archive";

    /** The options by which a user takes charge of class data. A JVM refuses some of them beside an archive. */
    private static final Pattern OWN_CHOICE = Pattern.compile("-Xshare|SharedArchive|ArchiveClasses|-XX:AOT");

    private ClassArchive() {}

    /** A JVM that is given a missing archive, or one for another class path, would go without the JDK's own as well. */
    static ExecutorLaunch offerTo(ExecutorLaunch launch) {
        String archive = System.getProperty(PROPERTY);
        if (archive == null
                || !new File(archive).isFile()
                || !launch.classPath().isEmpty()
                || OWN_CHOICE
                        .matcher(launch.javaOptions() + " " + launch.environment())
                        .find()) {
            return launch;
        }
        return launch.withJavaOption("-XX:SharedArchiveFile=" + archive).withJavaOption("-Xlog:cds*=off");
    }
}
