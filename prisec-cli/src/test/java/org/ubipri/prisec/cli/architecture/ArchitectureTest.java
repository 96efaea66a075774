package org.ubipri.prisec.cli.architecture;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.keys.spi.Site;
import org.ubipri.prisec.spi.ModuleApi;

/** Holds the rules in docs/architecture.md. */
class ArchitectureTest {
    private static final String ROOT = "org.ubipri.prisec";
    private static final Set<String> LIBRARIES = Set.of("core", "mqtt", "coap", "keys", "spring", "test");
    private static final Set<String> BESIDE_CORE =
            Set.of("mqtt", "coap", "keys", "spring", "test", "gateway", "cli", "examples");
    private static final JavaClasses ALL = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(place -> !place.contains("-tests.jar") && !place.contains("/test-classes/"))
            .importPackages(ROOT);

    @Test
    void aModuleUsesOnlyWhatAnotherOffers() {
        assertThat(dependenciesBetweenModules())
                .isNotEmpty()
                .filteredOn(use -> !isForApplications(targetOf(use)) && !isForModules(targetOf(use)))
                .extracting(Dependency::getDescription)
                .isEmpty();
    }

    @Test
    void theExamplesUseOnlyThePublicApi() {
        assertThat(dependenciesBetweenModules())
                .filteredOn(use -> moduleOf(use.getOriginClass()).equals("examples"))
                .isNotEmpty()
                .filteredOn(use -> !isForApplications(targetOf(use)))
                .isEmpty();
    }

    @Test
    void thePublicApiShowsNoOtherType() {
        assertThat(ALL.stream()
                        .filter(ArchitectureTest::isForApplications)
                        .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                        .flatMap(type -> type.getMembers().stream())
                        .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC)))
                .isNotEmpty()
                .filteredOn(member -> member.getAllInvolvedRawTypes().stream()
                        .anyMatch(type -> isOurs(type) && !isForApplications(type)))
                .isEmpty();
    }

    @Test
    void everySpiPackageAndNoInternalOneIsMarked() {
        assertThat(ALL.stream().filter(resideInAPackage("..spi..")))
                .isNotEmpty()
                .allMatch(ArchitectureTest::isForModules);
        assertThat(ALL.stream().filter(resideInAPackage("..internal..")))
                .isNotEmpty()
                .noneMatch(ArchitectureTest::isForModules);
    }

    @Test
    void packagesFormNoCycle() {
        assertNoCycleBy(JavaClass::getPackageName);
    }

    @Test
    void filesFormNoCycle() {
        assertNoCycleBy(type -> fileOf(type).getName());
    }

    @Test
    void noTwoFilesShareAName() {
        assertThat(ALL.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @Test
    void eachLibraryStandsOnlyOnWhatItMust() {
        Map.of(
                        "core",
                        List.of(
                                "org.bouncycastle..",
                                "com.google.gson..",
                                "org.yaml.snakeyaml.reader",
                                "com.sun.management.."),
                        "mqtt",
                        List.of("org.bouncycastle..", "org.eclipse.paho.."),
                        "coap",
                        List.of("org.bouncycastle.util..", "org.eclipse.californium.."),
                        "keys",
                        List.of("org.bouncycastle..", "org.eclipse.californium.."),
                        "spring",
                        List.of(
                                "org.springframework..",
                                "org.apache.commons.logging",
                                "io.micrometer.core..",
                                "tools.jackson.databind.."),
                        "test",
                        List.of("org.springframework.."))
                .forEach((module, libraries) -> classes()
                        .that(DescribedPredicate.describe(
                                "are in " + module, type -> moduleOf(type).equals(module)))
                        .should()
                        .onlyDependOnClassesThat(resideInAnyPackage(ROOT + "..", "java..", "javax..", "org.jspecify..")
                                .or(resideInAnyPackage(libraries.toArray(String[]::new))))
                        .check(ALL));
    }

    @Test
    void anApplicationsClassPathNeedsNoServer() {
        noClasses()
                .that()
                .resideInAnyPackage(ROOT + ".spring..", ROOT + ".test..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(ROOT + ".keys..", ROOT + ".gateway..", ROOT + ".cli..")
                .check(ALL);
    }

    @Test
    void onlyTheStartersConfigurationKnowsItsOptionalLibraries() {
        noClasses()
                .that()
                .resideInAnyPackage(ROOT + ".spring", ROOT + ".spring.internal..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(ROOT + ".coap..", "io.micrometer..", "org.springframework.boot..")
                .check(ALL);
    }

    @Test
    void theKeyServiceMeetsTransportsInOnePackage() {
        noClasses()
                .that()
                .resideInAPackage(ROOT + ".keys.*..")
                .and()
                .resideOutsideOfPackage("..serving..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(ROOT + ".mqtt..", ROOT + ".coap..", "org.eclipse..")
                .check(ALL);
    }

    @Test
    void transportsOnlyCarryBytes() {
        noClasses()
                .that()
                .resideInAnyPackage(ROOT + "..mqtt..", ROOT + "..coap..", ROOT + "..serving..", ROOT + "..broker..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(ROOT + ".spi.crypto..", "org.bouncycastle.crypto..", "javax.crypto..")
                .check(ALL);
    }

    @Test
    void onlyTheBrokerPackageKnowsWhichBrokerIsEmbedded() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + ".gateway.broker..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.activemq..", "io.netty..")
                .check(ALL);
    }

    @Test
    void controllersReachNoStore() {
        noClasses()
                .that(DescribedPredicate.describe(
                        "are controllers", type -> fileOf(type).getSimpleName().endsWith("Controller")))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", ROOT + ".gateway.storage..")
                .orShould()
                .callMethod(Site.class, "records")
                .check(ALL);
    }

    static boolean isForApplications(JavaClass type) {
        return LIBRARIES.contains(moduleOf(type))
                && !resideInAPackage("..internal..").test(type)
                && !isForModules(type);
    }

    private static boolean isForModules(JavaClass type) {
        return fileOf(type).isAnnotatedWith(ModuleApi.class)
                || type.getPackage().isAnnotatedWith(ModuleApi.class);
    }

    private static List<Dependency> dependenciesBetweenModules() {
        return ALL.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> isOurs(targetOf(use)) && !moduleOf(targetOf(use)).equals(moduleOf(use.getOriginClass())))
                .toList();
    }

    private static void assertNoCycleBy(Function<JavaClass, String> name) {
        slices().assignedFrom(new SliceAssignment() {
                    @Override
                    public SliceIdentifier getIdentifierOf(JavaClass type) {
                        return isOurs(type) ? SliceIdentifier.of(name.apply(type)) : SliceIdentifier.ignore();
                    }

                    @Override
                    public String getDescription() {
                        return "PRISEC's classes";
                    }
                })
                .should()
                .beFreeOfCycles()
                .check(ALL);
    }

    private static JavaClass targetOf(Dependency use) {
        return use.getTargetClass().getBaseComponentType();
    }

    private static boolean isOurs(JavaClass type) {
        return type.getPackageName().startsWith(ROOT);
    }

    private static JavaClass fileOf(JavaClass type) {
        return type.getEnclosingClass().map(ArchitectureTest::fileOf).orElse(type);
    }

    private static String moduleOf(JavaClass type) {
        return BESIDE_CORE.stream()
                .filter(module -> resideInAPackage(ROOT + "." + module + "..").test(type))
                .findAny()
                .orElse("core");
    }
}
