package io.dispatchery.testkit.contract;

import java.lang.reflect.Method;
import java.util.List;
import org.junit.jupiter.api.DisplayNameGeneration;
import org.junit.jupiter.api.DisplayNameGenerator;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.opentest4j.TestAbortedException;

/** The base of every suite. A test is shown with the number of its rule, and quotes the rule when it fails. */
@ExtendWith(Contract.QuoteTheRule.class)
@DisplayNameGeneration(Contract.NameByRule.class)
public abstract class Contract {
    private final Class<?> spi;

    Contract(Class<?> spi) {
        this.spi = spi;
    }

    static final class QuoteTheRule implements TestExecutionExceptionHandler {
        @Override
        public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
            Rule rule = context.getRequiredTestMethod().getAnnotation(Rule.class);
            if (rule == null || failure instanceof TestAbortedException) {
                throw failure;
            }
            Class<?> spi = ((Contract) context.getRequiredTestInstance()).spi;
            String text = Rules.of(spi).get(rule.value() - 1);
            throw new AssertionError(
                    spi.getSimpleName() + " rule " + rule.value() + ": " + text + "\nbut: " + failure, failure);
        }
    }

    static final class NameByRule extends DisplayNameGenerator.Standard {
        @Override
        public String generateDisplayNameForMethod(List<Class<?>> enclosing, Class<?> suite, Method test) {
            Rule rule = test.getAnnotation(Rule.class);
            return rule == null ? test.getName() : "rule " + rule.value() + ": " + test.getName();
        }
    }
}
