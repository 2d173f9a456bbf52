package io.dispatchery.benchmarks;

import java.util.concurrent.Callable;

/** The {@link Everyday} jobs as one contender does them. Each returns its checksum. */
interface EverydaySuite {
    long cachedBeans() throws Exception;

    long cachedRecords() throws Exception;

    long maps() throws Exception;

    long sets() throws Exception;

    long broadcast() throws Exception;

    long urls() throws Exception;

    long kMeans() throws Exception;

    long collect() throws Exception;

    long log() throws Exception;

    long orders() throws Exception;

    long keyClass() throws Exception;

    long join() throws Exception;

    long distinct() throws Exception;

    long pageRank() throws Exception;

    default Callable<Long> named(String name) {
        return switch (name) {
            case "cached-beans" -> this::cachedBeans;
            case "cached-records" -> this::cachedRecords;
            case "maps" -> this::maps;
            case "sets" -> this::sets;
            case "broadcast" -> this::broadcast;
            case "urls" -> this::urls;
            case "kmeans" -> this::kMeans;
            case "collect" -> this::collect;
            case "log" -> this::log;
            case "orders" -> this::orders;
            case "key-class" -> this::keyClass;
            case "join" -> this::join;
            case "distinct" -> this::distinct;
            case "pagerank" -> this::pageRank;
            default -> throw new IllegalArgumentException("no workload named " + name);
        };
    }
}
