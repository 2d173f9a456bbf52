package example.tracing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.dispatchery.client.Dispatchery;
import io.dispatchery.client.JobOptions;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.testing.junit5.OpenTelemetryExtension;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TracingTest {
    @RegisterExtension
    static final OpenTelemetryExtension TELEMETRY = OpenTelemetryExtension.create();

    private final Span request = TELEMETRY
            .getOpenTelemetry()
            .getTracer("test")
            .spanBuilder("request")
            .startSpan();

    @Test
    void eachAttemptIsAChildOfTheRequestAndAFailedOneSaysSo() {
        try (Dispatchery cluster = start("local");
                Scope scope = request.makeCurrent()) {
            cluster.range(2, 2).count();
            assertThrows(
                    ExecutionException.class,
                    cluster.submit(
                            () -> Integer.parseInt("x"), JobOptions.defaults().tries(1))::get);
        }

        assertEquals(
                List.of(StatusCode.UNSET, StatusCode.UNSET, StatusCode.ERROR),
                TELEMETRY.getSpans().stream()
                        .filter(span -> span.getParentSpanId()
                                .equals(request.getSpanContext().getSpanId()))
                        .map(span -> span.getStatus().getStatusCode())
                        .toList());
    }

    @Test
    void taskInAnotherProcessIsInTheRequestsTrace() throws Exception {
        try (Dispatchery cluster = start("process");
                Scope scope = request.makeCurrent()) {
            assertEquals(
                    request.getSpanContext().getTraceId(),
                    cluster.submit(() -> Span.current().getSpanContext().getTraceId())
                            .get());
        }
    }

    private static Dispatchery start(String backend) {
        return Dispatchery.builder()
                .backend(backend)
                .set("interceptors", "mdc,tracing")
                .start();
    }
}
