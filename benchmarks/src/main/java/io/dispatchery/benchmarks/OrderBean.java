package io.dispatchery.benchmarks;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A bean with a list, a map, a date and a decimal. */
public final class OrderBean implements Serializable {
    private static final long serialVersionUID = 1;

    private String customer = "";
    private LocalDate day = LocalDate.EPOCH;
    private BigDecimal total = BigDecimal.ZERO;
    private List<String> items = new ArrayList<>();
    private Map<String, String> attributes = new HashMap<>();

    public static OrderBean of(long index) {
        long bits = Workloads.mix(index);
        OrderBean order = new OrderBean();
        order.customer = "customer-" + bits % 50_000;
        order.day = LocalDate.ofEpochDay(20_000 + (bits >> 16) % 700);
        order.total = BigDecimal.valueOf((bits >> 26) % 100_000, 2);
        for (int item = 0; item <= (bits >> 44) % 4; item++) {
            order.items.add(Everyday.product(4 * index + item));
        }
        order.attributes.put("country", Everyday.country(bits));
        order.attributes.put("channel", bits % 3 == 0 ? "shop" : "web");
        return order;
    }

    /** A checksum of every field of one customer's orders, in any order. */
    public static long checksum(Iterable<OrderBean> orders) {
        long sum = 0;
        long count = 0;
        for (OrderBean order : orders) {
            sum += order.day.toEpochDay()
                    + order.total.movePointRight(2).longValue()
                    + order.items.hashCode()
                    + order.attributes.hashCode()
                    + order.customer.length();
            count++;
        }
        return sum * count;
    }

    public String getCustomer() {
        return customer;
    }

    public void setCustomer(String customer) {
        this.customer = customer;
    }

    public LocalDate getDay() {
        return day;
    }

    public void setDay(LocalDate day) {
        this.day = day;
    }

    public BigDecimal getTotal() {
        return total;
    }

    public void setTotal(BigDecimal total) {
        this.total = total;
    }

    public List<String> getItems() {
        return items;
    }

    public void setItems(List<String> items) {
        this.items = items;
    }

    public Map<String, String> getAttributes() {
        return attributes;
    }

    public void setAttributes(Map<String, String> attributes) {
        this.attributes = attributes;
    }
}
