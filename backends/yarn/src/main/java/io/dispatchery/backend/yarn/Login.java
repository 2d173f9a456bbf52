package io.dispatchery.backend.yarn;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.hadoop.security.UserGroupInformation;

/** The user as whom the driver calls Hadoop. The JVM's own login is left as it is, since others may share the JVM. */
record Login(UserGroupInformation user) {
    /** The principal of the settings, or else this thread's user. Either has the tokens that this thread's user holds. */
    static Login of(Settings settings) throws IOException {
        UserGroupInformation caller = UserGroupInformation.getCurrentUser();
        String principal = settings.get(YarnProvider.PRINCIPAL);
        String keytab = settings.get(YarnProvider.KEYTAB);
        if (principal.isEmpty() && keytab.isEmpty()) {
            return new Login(caller);
        }
        if (principal.isEmpty() || keytab.isEmpty()) {
            throw new DispatcheryException("the settings yarn.principal and yarn.keytab go together; give both");
        }
        if (!Files.isReadable(Path.of(keytab))) {
            throw new DispatcheryException("cannot read the keytab " + keytab + "; see the setting yarn.keytab");
        }
        if (!UserGroupInformation.isSecurityEnabled()) {
            throw new DispatcheryException(
                    "yarn.keytab is set, but hadoop.security.authentication in core-site.xml is not kerberos");
        }
        try {
            UserGroupInformation user = UserGroupInformation.loginUserFromKeytabAndReturnUGI(principal, keytab);
            user.addCredentials(caller.getCredentials());
            return new Login(user);
        } catch (IOException e) {
            throw new DispatcheryException(
                    "cannot log in as " + principal + " from the keytab " + keytab + ": " + Failures.words(e), e);
        }
    }

    /** Gets a new ticket if the user came from a keytab, and the old one is near its end. Otherwise it costs nothing. */
    void renew() throws IOException {
        Objects.requireNonNullElse(user.getRealUser(), user).checkTGTAndReloginFromKeytab();
    }
}
