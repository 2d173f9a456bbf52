package io.dispatchery.tests.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import io.dispatchery.api.plugin.Plugin;
import java.io.PrintStream;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** The built-in plugins prove that the interfaces are enough only as long as these hold. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(location -> !location.contains("test-classes"))
            .importPackages("io.dispatchery");

    /** Plugins in modules of their own, and the few that ship in core's jar. */
    private static final String[] PLUGINS = {
        "io.dispatchery.transport..",
        "io.dispatchery.task..",
        "io.dispatchery.backend..",
        "io.dispatchery.console..",
        "io.dispatchery.cli.terminal..",
        "io.dispatchery.core.serializer..",
        "io.dispatchery.core.store..",
        "io.dispatchery.core.pool..",
        "io.dispatchery.core.mdc..",
        "io.dispatchery.core.policy.."
    };

    private static final String SCHEDULER = "io.dispatchery.core.scheduler";
    private static final List<String> SCHEDULER_LAYERS =
            List.of("environment", "outbox", "cluster", "graph", "job", "attempt", "plan", "placement", "recovery");

    @Test
    void noPluginReachesCore() {
        noClasses()
                .that()
                .resideInAnyPackage(PLUGINS)
                .should()
                .dependOnClassesThat(resideInAnyPackage("io.dispatchery.core..", "io.dispatchery.client..")
                        .and(not(resideInAnyPackage(PLUGINS))))
                .check(PRODUCT);
    }

    /** Or else a plugin in a module that may use core, as the command may, would escape the rule above. */
    @Test
    void everyPluginIsInAPackageOfPlugins() {
        classes()
                .that()
                .implement(Plugin.class)
                .and()
                .resideOutsideOfPackages("io.dispatchery.api..", "io.dispatchery.testkit..")
                .should()
                .resideInAnyPackage(PLUGINS)
                .check(PRODUCT);
    }

    @Test
    void coreNamesNoPlugin() {
        noClasses()
                .that(resideInAnyPackage("io.dispatchery.core..").and(not(resideInAnyPackage(PLUGINS))))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(PLUGINS)
                .check(PRODUCT);
    }

    @Test
    void apiNeedsOnlyTheJdk() {
        classes()
                .that()
                .resideInAPackage("io.dispatchery.api..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("io.dispatchery.api..", "java..", "org.jspecify..")
                .check(PRODUCT);
    }

    @Test
    void noLibraryTypeIsInAPublicSignatureOfTheClient() {
        assertThat(PRODUCT.that(resideInAnyPackage("io.dispatchery.client", "io.dispatchery.client.function")).stream()
                        .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(type -> type.getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
                        .map(JavaMember::getAllInvolvedRawTypes)
                        .flatMap(Set::stream)
                        .map(JavaClass::getPackageName))
                .isNotEmpty()
                .allMatch(name -> name.matches("java\\..*|io\\.dispatchery\\.(api|client|task).*"));
    }

    @Test
    void stateMachinesUseNoThreadClockOrIo() {
        noClasses()
                .that()
                .resideInAnyPackage("io.dispatchery.core.scheduler..", "io.dispatchery.core.control")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.(io|nio|net)\\..*|java\\.util\\.concurrent\\.(?!TimeUnit).*|java\\.lang\\.(Thread|System)|.*Random")
                .check(PRODUCT);
    }

    @Test
    void eachLayerOfTheSchedulerUsesOnlyThoseBeforeIt() {
        assertThat(PRODUCT.that(resideInAnyPackage(SCHEDULER + ".*..")).stream().map(JavaClass::getPackageName))
                .hasSameElementsAs(SCHEDULER_LAYERS.stream()
                        .map(layer -> SCHEDULER + "." + layer)
                        .toList());
        for (int layer = 0; layer < SCHEDULER_LAYERS.size(); layer++) {
            String[] above = Stream.concat(
                            Stream.of(SCHEDULER),
                            SCHEDULER_LAYERS.stream().skip(layer + 1).map(name -> SCHEDULER + "." + name))
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage(SCHEDULER + "." + SCHEDULER_LAYERS.get(layer))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(above)
                    .check(PRODUCT);
        }
    }

    @Test
    void schedulerIsReachedOnlyThroughItsFrontAndItsEnvironment() {
        noClasses()
                .that()
                .resideOutsideOfPackage(SCHEDULER + "..")
                .should()
                .dependOnClassesThat(
                        resideInAnyPackage(SCHEDULER + ".*..").and(not(resideInAnyPackage(SCHEDULER + ".environment"))))
                .check(PRODUCT);
    }

    @Test
    void noClassOfTheSchedulerSharesAField() {
        fields().that()
                .areDeclaredInClassesThat()
                .resideInAPackage(SCHEDULER + "..")
                .and()
                .areNotStatic()
                .and()
                .doNotHaveModifier(JavaModifier.SYNTHETIC)
                .should()
                .bePrivate()
                .check(PRODUCT);
    }

    @Test
    void classesOfTheSchedulerFormNoCycle() {
        slices().assignedFrom(new SliceAssignment() {
                    @Override
                    public SliceIdentifier getIdentifierOf(JavaClass type) {
                        return type.getName().startsWith(SCHEDULER)
                                ? SliceIdentifier.of(type.getName().replaceAll("\\$.*", ""))
                                : SliceIdentifier.ignore();
                    }

                    @Override
                    public String getDescription() {
                        return "each class of the scheduler, with its nested ones";
                    }
                })
                .should()
                .beFreeOfCycles()
                .check(PRODUCT);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.dispatchery.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(PRODUCT.stream().map(JavaClass::getPackage).distinct())
                .allMatch(found -> found.isAnnotatedWith(NullMarked.class));
    }

    @Test
    void nothingButMainClassesEndsTheJvmOrChangesItsState() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.dispatchery.cli..", "io.dispatchery.testkit..")
                .and()
                .haveNameNotMatching(
                        ".*(Main|executor\\.JvmTakeover|jar\\.CommonPoolThreads|output\\.StandardStreams)(\\$.*)?")
                .should()
                .callMethod(System.class, "exit", int.class)
                .orShould()
                .callMethod(System.class, "setProperty", String.class, String.class)
                .orShould()
                .callMethod(System.class, "setOut", PrintStream.class)
                .orShould()
                .callMethod(System.class, "setErr", PrintStream.class)
                .orShould()
                .callMethod(Runtime.class, "halt", int.class)
                .orShould()
                .callMethod(Runtime.class, "addShutdownHook", Thread.class)
                .check(PRODUCT);
    }
}
