package io.dispatchery.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CollectionKeysTest extends OnLocalCluster {
    /** It goes beyond the contract of a list, as programs do. */
    static final class TenantPath extends ArrayList<String> {
        private final long tenant;

        TenantPath(long tenant, String segment) {
            super(List.of(segment));
            this.tenant = tenant;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof TenantPath path && tenant == path.tenant && super.equals(other);
        }

        @Override
        public int hashCode() {
            return super.hashCode();
        }
    }

    @Test
    void subclassOfAJdkCollectionKeepsItsOwnEquals() {
        assertThat(cluster.range(140, 4)
                        .map(n -> new TenantPath(n % 7, "s" + n % 2))
                        .distinct()
                        .count())
                .isEqualTo(14);
    }
}
