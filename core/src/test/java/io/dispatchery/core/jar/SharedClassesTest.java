package io.dispatchery.core.jar;

import static org.assertj.core.api.Assertions.assertThat;

import io.dispatchery.api.DispatcheryException;
import io.dispatchery.api.job.Stage;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SharedClassesTest {
    @Test
    void hostIsAskedOnceWhetherAModuleIsJobCode() {
        List<String> asked = new ArrayList<>();
        SharedClasses shared = new SharedClasses(new ClassLoader(getClass().getClassLoader()) {
            @Override
            public URL getResource(String name) {
                asked.add(name);
                return name.endsWith(".core") ? SharedClassesTest.class.getResource("SharedClassesTest.class") : null;
            }
        });

        assertThat(shared.find(Stage.class.getName())).isSameAs(Stage.class);
        assertThat(shared.find(DispatcheryException.class.getName())).isSameAs(DispatcheryException.class);
        assertThat(shared.find(SharedClasses.class.getName())).isNull();
        assertThat(shared.find(ClassLoaders.class.getName())).isNull();
        assertThat(shared.find(String.class.getName())).isNull();
        assertThat(asked)
                .containsExactly(
                        "META-INF/dispatchery/job-code/io.dispatchery.api",
                        "META-INF/dispatchery/job-code/io.dispatchery.core");
    }
}
