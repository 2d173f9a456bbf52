package io.dispatchery.clusters.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dispatchery.api.event.Event.ExecutorRemoved;
import io.dispatchery.api.event.Listener;
import io.dispatchery.api.job.ExecutorInfo;
import io.dispatchery.api.settings.StandardSettings;
import io.dispatchery.client.Dataset;
import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.Job;
import io.dispatchery.client.Pair;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * A user's program that knows nothing of its backend. At each step it prints a line, and waits for one in answer. Its
 * tasks stop at a gate, which holds a job still while the cluster changes.
 */
public final class ShuffleProgram {
    public static final int NUMBERS = 200_000;
    public static final int KEYS = 16;

    private final BufferedReader answers = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    private final BlockingQueue<ExecutorRemoved> removals = new LinkedBlockingQueue<>();
    private final ServerSocket gate = new ServerSocket();

    private ShuffleProgram() throws IOException {}

    public static void main(String[] arguments) throws Exception {
        new ShuffleProgram().run();
    }

    private void run() throws Exception {
        try (Dispatchery cluster = Dispatchery.builder()
                .executors(1)
                .cores(1)
                .set("executors.max", "2")
                .set("executor.backlog.timeout", "100ms")
                .set("executor.idle.timeout", "2s")
                .set("executor.env", "EXECUTOR={{EXECUTOR_ID}}")
                .plugin(Listener.named("removals", event -> {
                    if (event instanceof ExecutorRemoved removed) {
                        removals.add(removed);
                    }
                }))
                .start()) {
            gate.bind(new InetSocketAddress(
                    InetAddress.getByName(cluster.driver().settings().get(StandardSettings.HOST)), 0));
            step("application " + cluster.driver().applicationId());
            shuffleWhileAnExecutorIsKilled(cluster);

            occupyTwoExecutors(cluster);
            while (cluster.driver().cluster().executors().size() > 1) {
                // The event may come a moment before the cluster's state shows it.
                removals.poll(100, TimeUnit.MILLISECONDS);
            }
            step("scaled down");
            occupyTwoExecutors(cluster);
        }
        System.out.println("closed");
    }

    private void shuffleWhileAnExecutorIsKilled(Dispatchery cluster) throws Exception {
        Dataset<Pair<Long, Long>> sums = cluster.range(NUMBERS, 8)
                .mapToPair(number -> new Pair<>(number % KEYS, number))
                .reduceByKey(Long::sum, 4);
        Job<List<Pair<Long, Long>>> job = gated(sums).collectAsync();
        try (Socket first = gate.accept();
                Socket second = gate.accept()) {
            String id = executorAt(first);
            ExecutorInfo victim = cluster.driver().cluster().executors().stream()
                    .filter(executor -> executor.id().equals(id))
                    .findFirst()
                    .orElseThrow();
            step("kill " + id + " " + victim.processId() + " " + victim.log());
            while (!removals.take().executorId().equals(id)) {
                // Another executor may have left earlier, for being idle.
            }
            executorAt(second);
        }
        // The victim's task runs again, and two more have yet to run.
        for (int i = 0; i < 3; i++) {
            try (Socket next = gate.accept()) {
                executorAt(next);
            }
        }
        TreeMap<Long, Long> answer = new TreeMap<>();
        job.get().forEach(pair -> answer.merge(pair.key(), pair.value(), Long::sum));
        step("answer " + answer);
    }

    private void occupyTwoExecutors(Dispatchery cluster) throws Exception {
        Job<List<Long>> job = gated(cluster.range(2, 2)).collectAsync();
        try (Socket first = gate.accept();
                Socket second = gate.accept()) {
            step("scaled up " + !executorAt(first).equals(executorAt(second)));
        }
        job.get();
    }

    /** Each task says where it runs, and goes on when the gate hangs up. */
    private <T> Dataset<T> gated(Dataset<T> data) {
        InetAddress host = gate.getInetAddress();
        int port = gate.getLocalPort();
        return data.mapPartitions(elements -> {
            // Its input is read by now, so that the executor which holds some of it can be killed.
            List<T> read = new ArrayList<>();
            elements.forEachRemaining(read::add);
            try (Socket socket = new Socket(host, port)) {
                new DataOutputStream(socket.getOutputStream()).writeUTF(System.getenv("EXECUTOR"));
                socket.getInputStream().readAllBytes();
            }
            return read.iterator();
        });
    }

    private static String executorAt(Socket socket) throws IOException {
        return new DataInputStream(socket.getInputStream()).readUTF();
    }

    private void step(String line) throws IOException {
        System.out.println(line);
        if (answers.readLine() == null) {
            throw new IOException("nobody answers");
        }
    }
}
