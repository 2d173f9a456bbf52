package io.dispatchery.backend.standalone;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.backend.standalone.protocol.ApplicationDescription;
import io.dispatchery.backend.standalone.protocol.ClusterMessage;
import io.dispatchery.backend.standalone.protocol.ClusterMessage.Done;
import io.dispatchery.backend.standalone.protocol.MasterLink;
import io.dispatchery.backend.standalone.protocol.Masters;
import io.dispatchery.backend.standalone.protocol.Masters.Contact;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** An application's standing with its cluster, from its registration to its leave. */
final class AppClient implements AutoCloseable {
    private final ClientEndpoint endpoint;
    private final MasterLink link;

    /** Returns once a Master has registered the application. */
    AppClient(ApplicationDescription description, Masters masters, Contact first, SchedulerBackend.Context context)
            throws InterruptedException {
        endpoint = new ClientEndpoint(description, context, first);
        masters.rpc().register(ClusterMessage.CLIENT_ENDPOINT, endpoint);
        link = new MasterLink(masters, first, endpoint);
        try {
            link.start().get();
        } catch (ExecutionException e) {
            link.close();
            throw new DispatcheryException("the Master did not register the application: " + Masters.reason(e), e);
        } catch (InterruptedException e) {
            link.close();
            throw e;
        }
    }

    void requestExecutor(String executorId, List<String> avoidedWorkers) {
        endpoint.request(executorId, avoidedWorkers);
    }

    void killExecutor(String executorId) {
        endpoint.kill(executorId);
    }

    /** Waits until the executors have ended. With no Master to say so, they end because their driver does. */
    @Override
    public void close() {
        link.close();
        endpoint.unregister().exceptionally(noMaster -> new Done()).join();
    }
}
