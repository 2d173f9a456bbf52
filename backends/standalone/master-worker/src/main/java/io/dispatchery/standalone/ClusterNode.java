package io.dispatchery.standalone;

import io.dispatchery.api.settings.Settings;
import io.dispatchery.api.transport.Transport;
import io.dispatchery.backend.standalone.protocol.StandaloneSettings;
import io.dispatchery.core.host.HostContext;
import io.dispatchery.core.host.Scratch;
import io.dispatchery.core.host.Teardown;
import io.dispatchery.core.plugin.PluginType;
import io.dispatchery.core.plugin.Plugins;
import io.dispatchery.core.rpc.RpcNode;
import io.dispatchery.core.rpc.Secret;
import io.dispatchery.core.settings.KnownSettings;
import java.util.List;

/** Opens the RPC node of a Master, a Worker or an operator. */
public final class ClusterNode {
    private ClusterNode() {}

    /** Checks the settings, and returns a node that knows the cluster's secret and that the teardown closes. */
    public static RpcNode open(Settings settings, ClassLoader loader, Teardown teardown) {
        // Plugins of every type, so that a file of settings can be shared with drivers.
        Plugins plugins = Plugins.discover(loader, List.of());
        KnownSettings.check(settings.asMap(), plugins);
        Secret secret = Secret.of(StandaloneSettings.secret(settings));
        Transport.Provider transport = plugins.get(PluginType.TRANSPORT, StandaloneSettings.transport(settings));
        HostContext host = new HostContext("standalone", settings, loader, teardown.add(Scratch.in(settings)));
        return teardown.add(new RpcNode(plugins.create(transport, () -> transport.create(host)), secret, settings));
    }
}
