package shop;

import java.util.List;
import lombok.AllArgsConstructor;
import lombok.Data;
import lombok.EqualsAndHashCode;
import lombok.Value;

/** Classes whose equals and hashCode are Lombok's. */
final class Beans {
    private Beans() {}

    @Data
    @AllArgsConstructor
    static class Customer {
        private Long id;
        private Size size;
        private float credit;

        @EqualsAndHashCode.Exclude
        private int visits;
    }

    @EqualsAndHashCode(callSuper = true)
    static class Member extends Customer {
        private final String club;

        Member(int id, int variant) {
            super(id % 2L, Size.SMALL, 0, variant);
            club = "club " + id;
        }
    }

    @Value
    @EqualsAndHashCode(cacheStrategy = EqualsAndHashCode.CacheStrategy.LAZY)
    static class Basket {
        Customer owner;
        List<Size> sizes;
        int[] counts;
    }
}
