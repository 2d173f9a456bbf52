package io.dispatchery.backend.yarn;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.ExitCause;
import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.AuthorizationException;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.YarnApplicationAttemptState;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.NMTokenCache;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/** One YARN application. The driver is its master, which YARN calls unmanaged since it runs in no container. */
final class Application implements AutoCloseable {
    private static final Set<YarnApplicationState> ENDED =
            Set.of(YarnApplicationState.FINISHED, YarnApplicationState.FAILED, YarnApplicationState.KILLED);
    private static final long POLL_MILLIS = 50;

    /** Requests and releases are queued here, and sent by {@link #heartbeat}. */
    final AMRMClient<AMRMClient.ContainerRequest> master = AMRMClient.createAMRMClient();

    final NMTokenCache nodeTokens = new NMTokenCache();

    private final YarnClient client = YarnClient.createYarnClient();
    private final ApplicationSubmissionContext submission;

    /** Holds the master's token apart from the JVM's user, since other drivers may share the JVM. */
    private final UserGroupInformation user;

    private boolean needsKilling;

    Application(YarnConfiguration configuration) throws IOException, YarnException {
        user = UserGroupInformation.createRemoteUser(
                UserGroupInformation.getCurrentUser().getShortUserName());
        master.setNMTokenCache(nodeTokens);
        master.init(configuration);
        client.init(configuration);
        client.start();
        try {
            submission = client.createApplication().getApplicationSubmissionContext();
        } catch (IOException | YarnException | RuntimeException e) {
            client.stop();
            throw e;
        }
    }

    ApplicationId id() {
        return submission.getApplicationId();
    }

    String userName() {
        return user.getUserName();
    }

    /** Submits the application and registers as its master. Returns the largest container that its queue allows. */
    Resource submit(String name, String queue, Tokens tokens) throws IOException, YarnException, InterruptedException {
        submission.setApplicationName(name);
        submission.setApplicationType("DISPATCHERY");
        submission.setQueue(queue);
        submission.setUnmanagedAM(true);
        submission.setMaxAppAttempts(1);
        submission.setAMContainerSpec(
                ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of(), null, tokens.forSubmission(), null));
        submission.setCancelTokensWhenComplete(!tokens.areBorrowed());
        needsKilling = true;
        client.submitApplication(submission);
        user.addToken(awaitToken());
        return asMaster(() -> {
            master.start();
            return master.registerApplicationMaster("", -1, "").getMaximumResourceCapability();
        });
    }

    private Token<?> awaitToken() throws IOException, YarnException, InterruptedException {
        while (true) {
            ApplicationReport report = client.getApplicationReport(id());
            if (ENDED.contains(report.getYarnApplicationState())) {
                throw new YarnException(describeEnd(report));
            }
            if (report.getYarnApplicationState() == YarnApplicationState.ACCEPTED
                    && client.getApplicationAttempts(id()).stream()
                            .anyMatch(attempt ->
                                    attempt.getYarnApplicationAttemptState() == YarnApplicationAttemptState.LAUNCHED)) {
                Token<?> token = client.getAMRMToken(id());
                token = token != null ? token : tokenByShortName();
                if (token != null) {
                    return token;
                }
            }
            Thread.sleep(POLL_MILLIS);
        }
    }

    /**
     * The ResourceManager gives the token only to a caller whose full name is the owner's short name, which no Kerberos
     * principal is. Such a caller must ask as a proxy for itself, and the cluster must allow that.
     */
    private @Nullable Token<?> tokenByShortName() throws IOException, InterruptedException {
        UserGroupInformation caller = UserGroupInformation.getCurrentUser();
        if (caller.getUserName().equals(userName())) {
            return null;
        }
        UserGroupInformation real = Objects.requireNonNullElse(caller.getRealUser(), caller);
        PrivilegedExceptionAction<Token<?>> ask = () -> {
            try (YarnClient asOwner = YarnClient.createYarnClient()) {
                asOwner.init(client.getConfig());
                asOwner.start();
                return asOwner.getAMRMToken(id());
            }
        };
        try {
            return UserGroupInformation.createProxyUser(userName(), real).doAs(ask);
        } catch (AuthorizationException e) {
            String prefix = "hadoop.proxyuser." + real.getShortUserName();
            throw new DispatcheryException(
                    Failures.words(e) + "; with Kerberos the ResourceManager's core-site.xml must have " + prefix
                            + ".users=" + userName() + ", and this machine in " + prefix + ".hosts",
                    e);
        }
    }

    AllocateResponse heartbeat() throws IOException, InterruptedException {
        return asMaster(() -> master.allocate(0));
    }

    private <T> T asMaster(PrivilegedExceptionAction<T> call) throws IOException, InterruptedException {
        return user.doAs(call);
    }

    /** How this application ended, if that is why its heartbeat failed. */
    Optional<End> endAfter(Exception failure) {
        // YARN's maximum has shrunk. The client would repeat the request in each heartbeat, even once it is withdrawn.
        return Failures.unwrap(failure) instanceof InvalidResourceRequestException
                ? Optional.of(new End(id(), false, "YARN no longer serves " + id() + ": " + Failures.words(failure)))
                : endOf(id());
    }

    /** How an application ended, or nothing if it has not, or YARN cannot say. */
    Optional<End> endOf(ApplicationId application) {
        try {
            ApplicationReport report = client.getApplicationReport(application);
            YarnApplicationState state = report.getYarnApplicationState();

            return ENDED.contains(state)
                    ? Optional.of(new End(application, state == YarnApplicationState.KILLED, describeEnd(report)))
                    : Optional.empty();
        } catch (ApplicationNotFoundException e) {
            return Optional.of(new End(application, false, "YARN has forgotten " + application));
        } catch (IOException | YarnException e) {
            return Optional.empty();
        }
    }

    private static String describeEnd(ApplicationReport report) {
        return "YARN ended " + report.getApplicationId() + " as " + report.getYarnApplicationState() + ": "
                + report.getDiagnostics();
    }

    /** Gives YARN the final status. */
    void finish(@Nullable String failure) throws IOException, InterruptedException {
        asMaster(() -> {
            master.unregisterApplicationMaster(
                    failure == null ? FinalApplicationStatus.SUCCEEDED : FinalApplicationStatus.FAILED,
                    failure == null ? "" : failure,
                    "");
            return null;
        });
        needsKilling = false;
    }

    @Override
    public void close() throws IOException, YarnException {
        try (client;
                master) {
            if (needsKilling) {
                client.killApplication(id());
            }
        } catch (ApplicationNotFoundException e) {
            // YARN refused it before recording it, or has forgotten it.
        }
    }

    record End(ApplicationId application, boolean killed, String reason) {
        /** What became of its executors. Unless it was killed, another application may do better. */
        ExitCause cause() {
            return killed ? ExitCause.failed(reason) : ExitCause.preempted(reason);
        }
    }
}
