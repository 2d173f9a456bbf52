package io.dispatchery.beam;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** The runner shows that the public interfaces are enough only as long as these hold. */
class OutsiderTest {
    private static final JavaClasses RUNNER = new ClassFileImporter()
            .withImportOption(location -> !location.contains("test-classes"))
            .importPackages("io.dispatchery.beam");

    @Test
    void runnerUsesOnlyPackagesThatAreExportedToEveryone() throws IOException {
        Set<String> exported = new HashSet<>();
        for (String module : List.of("api", "client", "task-shuffle")) {
            try (InputStream in = Files.newInputStream(Path.of("..", module, "target/classes/module-info.class"))) {
                ModuleDescriptor.read(in).exports().stream()
                        .filter(exports -> !exports.isQualified())
                        .forEach(exports -> exported.add(exports.source()));
            }
        }

        classes()
                .should()
                .onlyDependOnClassesThat(DescribedPredicate.<JavaClass>describe(
                        "are its own, a library's or exported",
                        type -> !type.getPackageName().startsWith("io.dispatchery.")
                                || type.getPackageName().startsWith("io.dispatchery.beam")
                                || exported.contains(type.getPackageName())))
                .check(RUNNER);
    }

    @Test
    void packagesFormNoCycleAndAreNullMarked() {
        slices().matching("io.dispatchery.(**)").should().beFreeOfCycles().check(RUNNER);
        assertThat(RUNNER.stream().map(JavaClass::getPackage).distinct())
                .allMatch(found -> found.isAnnotatedWith(NullMarked.class));
    }
}
