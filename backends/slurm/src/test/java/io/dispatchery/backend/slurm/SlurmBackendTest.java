package io.dispatchery.backend.slurm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.argThat;
import static org.mockito.ArgumentMatchers.contains;
import static org.mockito.ArgumentMatchers.eq;
import static org.mockito.Mockito.inOrder;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.timeout;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.dispatchery.api.backend.ExecutorLaunch;
import io.dispatchery.api.backend.ExitCause;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.InOrder;
import org.mockito.verification.VerificationMode;

/** The backend against commands that answer in the words of Slurm's own. */
class SlurmBackendTest {
    private static final VerificationMode SOON = timeout(120_000).atLeastOnce();
    private static final Duration LONG = Duration.ofDays(1);
    private static final String FEDERATED = "67108890";

    private final SchedulerBackend.Context context = mock(SchedulerBackend.Context.class);
    private final FakeCommands slurm = new FakeCommands();

    @TempDir
    Path directory;

    private final class FakeCommands extends Commands {
        final BlockingQueue<String> calls = new LinkedBlockingQueue<>();
        final Map<String, String> answers = new ConcurrentHashMap<>(Map.of("sbatch", "1"));
        final Queue<String> errors = new ConcurrentLinkedQueue<>();

        FakeCommands() {
            super(() -> directory);
        }

        @Override
        String run(List<String> command, String input, Map<String, String> environment, Duration patience) {
            if (command.get(0).equals("scancel") && !command.contains("--batch")) {
                answers.computeIfPresent(
                        "squeue", (program, lines) -> lines.replaceAll("RUNNING|PENDING", "CANCELLED"));
            }
            calls.add(String.join(" ", command));
            String error = errors.poll();
            if (error != null) {
                throw new Failure(error);
            }
            return answers.getOrDefault(command.get(0), "");
        }

        /** Waits for the next call that starts so. */
        String next(String start) throws InterruptedException {
            String call = calls.take();
            return call.startsWith(start) ? call : next(start);
        }
    }

    private SlurmBackend open(String options, String interval, Duration queuePatience) throws Exception {
        when(context.applicationId()).thenReturn("app");
        when(context.settings())
                .thenReturn(Settings.of(Map.of(
                        "slurm.options", options,
                        "slurm.poll.interval", interval,
                        "slurm.log.dir", directory.toString())));
        return new SlurmBackend(context, slurm, queuePatience);
    }

    private SlurmBackend open(String options) throws Exception {
        return open(options, "100ms", LONG);
    }

    private static ExecutorLaunch launch(String id, String... avoided) {
        return ExecutorLaunch.builder("app", id).avoidedNodes(List.of(avoided)).build();
    }

    private void show(String lines) {
        slurm.answers.put("squeue", lines);
    }

    private static ExitCause failure(String words) {
        return argThat(cause -> !cause.blameless() && cause.reason().contains(words));
    }

    @Test
    void outageAtTheStartIsWaitedOutButAMissingSlurmIsNot() throws Exception {
        slurm.errors.add("slurm_load_ctl_conf error: Unable to contact slurm controller (connect failure)");
        open("").close();
        slurm.errors.add("cannot run scontrol (error=2, No such file or directory)");
        assertThatThrownBy(() -> open("")).hasMessageContaining("cannot run scontrol");
    }

    @Test
    void burstAtASubmitLimitIsRefusedWithFewCalls() throws Exception {
        try (SlurmBackend backend = open("")) {
            for (int i = 0; i < 50; i++) {
                slurm.errors.add("QOSMaxSubmitJobPerUserLimit");
                backend.start(launch("e" + i));
            }
            slurm.errors.clear();
            verify(context, times(50)).refused(any(), contains("QOSMaxSubmitJobPerUserLimit"));
            assertThat(slurm.calls)
                    .filteredOn(call -> call.startsWith("sbatch"))
                    .hasSizeBetween(1, 25);
        }
    }

    @Test
    void jobWhoseSubmissionWasNeverConfirmedIsCancelled() throws Exception {
        try (SlurmBackend backend = open("")) {
            slurm.errors.add("Batch job submission failed: Socket timed out on send/recv operation");
            backend.start(launch("e"));
            show("7|a|PENDING||NONE|Resources");

            assertThat(slurm.next("scancel")).endsWith(" 7");
        }
    }

    @Test
    void lastingErrorIsAFailure() throws Exception {
        try (SlurmBackend backend = open("")) {
            slurm.errors.add("Invalid qos specification");
            assertThatThrownBy(() -> backend.start(launch("e"))).hasMessage("Invalid qos specification");
        }
    }

    @Test
    void failedNodeIsNamedBeforeTheBlamelessEnd() throws Exception {
        show("1|a|NODE_FAIL|n2|NONE|NodeDown");
        try (SlurmBackend backend = open("")) {
            backend.start(launch("e"));
            verify(context, SOON).exited(eq("e"), argThat(ExitCause::blameless));
            InOrder order = inOrder(context);
            order.verify(context).placed("e", "n2");
            order.verify(context).exited(any(), any());
        }
    }

    @Test
    void avoidedNodesJoinTheUsersUntilTheJobHasWaitedLong() throws Exception {
        show("1|a|PENDING||NONE|Resources");
        try (SlurmBackend backend = open("-x n[1-3]", "100ms", Duration.ZERO)) {
            backend.start(launch("e", "n7", "n8"));
            assertThat(slurm.next("sbatch")).contains(" --exclude=n[1-3],n7,n8 ");
            assertThat(slurm.next("scontrol")).isEqualTo("scontrol update JobId=1 ExcNodeList=n[1-3]");
        }
    }

    @Test
    void avoidedNodeIsUsedAtOnceIfTheOthersAreDown() throws Exception {
        show("1|a|PENDING||NONE|Resources");
        try (SlurmBackend backend = open("")) {
            backend.start(launch("e", "n1"));
            verify(context, SOON).queued(eq("e"), contains("Resources"));
            assertThat(slurm.calls).noneMatch(call -> call.contains("update"));
            show("1|a|PENDING||NONE|ReqNodeNotAvail, UnavailableNodes:n2");
            assertThat(slurm.next("scontrol update")).endsWith("ExcNodeList=");
        }
    }

    @Test
    void reasonThatMayPassEndsTheWaitOnlyInTime() throws Exception {
        for (String reason : List.of("PartitionNodeLimit", "InvalidAccount")) {
            show("1|a|PENDING||NONE|" + reason);
            try (SlurmBackend backend = open("")) {
                backend.start(launch("patient"));
                verify(context, SOON).queued(eq("patient"), contains(reason));
            }
            show("1|a|PENDING||NONE|" + reason);
            try (SlurmBackend backend = open("", "100ms", Duration.ZERO)) {
                backend.start(launch("overdue"));
                verify(context, SOON).exited(eq("overdue"), failure(reason));
            }
        }
        verify(context, never()).exited(eq("patient"), any());
    }

    @Test
    void jobIsNotMistakenForOneOfItsNumberOnAnotherCluster() throws Exception {
        show("1|a|RUNNING|a1|NONE|None\n1|b|RUNNING|b1|1000|None");
        slurm.answers.put("sbatch", "1;b");
        try (SlurmBackend backend = open("-M a,b,down")) {
            backend.start(launch("e"));
            verify(context, SOON).expires("e", Duration.ZERO);
            assertThat(slurm.next("squeue")).endsWith(" --clusters=b");
            backend.stop("e");
            assertThat(slurm.next("scancel")).endsWith(" --clusters=b 1");
        }
    }

    @Test
    void federatedJobIsFollowedToTheClusterThatRunsIt() throws Exception {
        show(FEDERATED + "|a|REVOKED||NONE|None\n" + FEDERATED + "|b|RUNNING|b1|NONE|None");
        slurm.answers.put("sbatch", FEDERATED);
        try (SlurmBackend backend = open("")) {
            backend.start(launch("e"));
            verify(context, SOON).placed("e", "b1");
            assertThat(slurm.next("squeue")).endsWith(" --sibling");
            verify(context, never()).exited(any(), any());
        }
    }

    @Test
    void lostConnectionBringsTheReasonHoweverRareThePolls() throws Exception {
        show("1|a|OUT_OF_MEMORY|n1|NONE|OutOfMemory");
        try (SlurmBackend backend = open("", "1h", LONG)) {
            backend.start(launch("e"));
            backend.disconnected("e");
            verify(context, SOON).exited(eq("e"), failure("OUT_OF_MEMORY"));
        }
    }
}
