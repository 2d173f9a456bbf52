package io.dispatchery.backend.kubernetes;

import io.dispatchery.api.backend.SchedulerBackend;
import io.dispatchery.api.settings.Settings;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A context that writes down each report, as its method and its last argument. */
final class Reports {
    final List<String> calls = new ArrayList<>();
    final SchedulerBackend.Context context;

    Reports(Map<String, String> settings) {
        context = (SchedulerBackend.Context) Proxy.newProxyInstance(
                Reports.class.getClassLoader(),
                new Class<?>[] {SchedulerBackend.Context.class},
                (proxy, method, arguments) -> method.getName().equals("settings")
                        ? Settings.of(settings)
                        : calls.add(method.getName() + " " + arguments[arguments.length - 1]));
    }

    String last() {
        return calls.get(calls.size() - 1);
    }
}
