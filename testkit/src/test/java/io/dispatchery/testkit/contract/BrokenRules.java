package io.dispatchery.testkit.contract;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Runs the tests of a suite, each on an instance of its own. */
final class BrokenRules {
    private BrokenRules() {}

    /** The rules whose tests fail. It runs the tests of one rule, or of all if that is zero. */
    static Set<Integer> of(Class<? extends Contract> contract, Supplier<Contract> suite, int onlyRule)
            throws Exception {
        Set<Integer> broken = new TreeSet<>();
        for (Method test : contract.getDeclaredMethods()) {
            Rule rule = test.getAnnotation(Rule.class);
            if (rule != null && (onlyRule == 0 || rule.value() == onlyRule)) {
                try {
                    test.invoke(suite.get());
                } catch (InvocationTargetException e) {
                    broken.add(rule.value());
                }
            }
        }
        return broken;
    }
}
