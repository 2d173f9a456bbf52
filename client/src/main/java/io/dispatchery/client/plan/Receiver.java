package io.dispatchery.client.plan;

/** Takes records as they are made. The maker may change a record once the call has returned. */
@FunctionalInterface
public interface Receiver<T> {
    void accept(T record) throws Exception;
}
