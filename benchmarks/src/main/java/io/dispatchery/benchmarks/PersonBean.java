package io.dispatchery.benchmarks;

import java.io.Serializable;

/** A flat, mutable bean. */
public final class PersonBean implements Serializable {
    private static final long serialVersionUID = 1;

    private long id;
    private String name = "";
    private String country = "";
    private int age;
    private double balance;
    private boolean active;

    public static PersonBean of(long index) {
        Everyday.Person person = Everyday.person(index);
        PersonBean bean = new PersonBean();
        bean.id = person.id();
        bean.name = person.name();
        bean.country = person.country();
        bean.age = person.age();
        bean.balance = person.balance();
        bean.active = person.active();
        return bean;
    }

    public long checksum() {
        return id * age + name.hashCode() + country.length() + (long) balance + (active ? 1 : 0);
    }

    public long getId() {
        return id;
    }

    public void setId(long id) {
        this.id = id;
    }

    public String getName() {
        return name;
    }

    public void setName(String name) {
        this.name = name;
    }

    public String getCountry() {
        return country;
    }

    public void setCountry(String country) {
        this.country = country;
    }

    public int getAge() {
        return age;
    }

    public void setAge(int age) {
        this.age = age;
    }

    public double getBalance() {
        return balance;
    }

    public void setBalance(double balance) {
        this.balance = balance;
    }

    public boolean isActive() {
        return active;
    }

    public void setActive(boolean active) {
        this.active = active;
    }
}
