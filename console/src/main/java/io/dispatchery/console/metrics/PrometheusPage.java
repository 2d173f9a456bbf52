package io.dispatchery.console.metrics;

import io.dispatchery.api.event.Event;
import io.dispatchery.api.event.Listener;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import org.jspecify.annotations.Nullable;

/** One application's metrics in Prometheus's text format. Thread-safe. Micrometer loads at the first scrape. */
public final class PrometheusPage implements Listener {
    public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final Totals totals = new Totals();
    private @Nullable Scraper scraper;

    /** A page that has heard nothing yet. */
    public PrometheusPage() {}

    @Override
    public boolean takesRanges() {
        return true;
    }

    @Override
    public boolean appliesBackPressure() {
        return true;
    }

    @Override
    public synchronized void onEvent(Event event) {
        totals.add(event);
    }

    /** Empty until the application has started. */
    public synchronized String scrape() {
        if (totals.applicationId.isEmpty()) {
            return "";
        }
        if (scraper == null) {
            scraper = new Scraper(totals);
        }
        return scraper.scrape();
    }

    private static final class Scraper {
        private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        private final Meters meters;

        Scraper(Totals totals) {
            meters = new Meters(registry, totals);
        }

        String scrape() {
            meters.publish();
            return registry.scrape();
        }
    }
}
